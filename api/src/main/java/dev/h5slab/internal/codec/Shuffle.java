package dev.h5slab.internal.codec;

import java.lang.foreign.MemorySegment;

/** The byte shuffle: every element's first byte, then every second byte, and so on, then any bytes left over. */
record Shuffle(int elementSize) implements Codec {
    static final int ID = 2;

    @Override
    public long bound(long rawBytes) {
        return rawBytes;
    }

    @Override
    public boolean lendsRawSide() {
        return false;
    }

    @Override
    public long encode(MemorySegment raw, MemorySegment stored, Workspace workspace) {
        shuffle(raw, 0, stored, 0, raw.byteSize(), workspace);
        return raw.byteSize();
    }

    @Override
    public long decode(MemorySegment stored, MemorySegment raw, Workspace workspace) {
        OutOfRoom.check("shuffled", stored.byteSize(), raw.byteSize());
        unshuffle(stored, 0, raw, 0, stored.byteSize(), workspace);
        return stored.byteSize();
    }

    void shuffle(MemorySegment in, long from, MemorySegment out, long to, long bytes, Workspace workspace) {
        long count = elementsToMove(bytes);
        Tile tile = Tile.of(workspace, elementSize);
        int height = tile.height(elementSize);
        for (long row = 0; row < count; row += height) {
            int rows = (int) Math.min(height, count - row);
            for (int column = 0; column < elementSize; column += Tile.MAX_WIDTH) {
                int width = Math.min(Tile.MAX_WIDTH, elementSize - column);
                tile.readRows(in, from + row * elementSize + column, elementSize, width, rows);
                tile.writeBytePlanes(out, to + column * count + row, count, width, rows);
            }
        }
        long moved = count * elementSize;
        MemorySegment.copy(in, from + moved, out, to + moved, bytes - moved);
    }

    void unshuffle(MemorySegment in, long from, MemorySegment out, long to, long bytes, Workspace workspace) {
        long count = elementsToMove(bytes);
        Tile tile = Tile.of(workspace, elementSize);
        int height = tile.height(elementSize);
        for (long row = 0; row < count; row += height) {
            int rows = (int) Math.min(height, count - row);
            for (int column = 0; column < elementSize; column += Tile.MAX_WIDTH) {
                int width = Math.min(Tile.MAX_WIDTH, elementSize - column);
                tile.readBytePlanes(in, from + column * count + row, count, width, rows);
                tile.writeRows(out, to + row * elementSize + column, elementSize, width, rows);
            }
        }
        long moved = count * elementSize;
        MemorySegment.copy(in, from + moved, out, to + moved, bytes - moved);
    }

    /** One-byte elements, and a lone element, are already in order. */
    private long elementsToMove(long bytes) {
        long count = bytes / elementSize;
        return elementSize == 1 || count == 1 ? 0 : count;
    }
}
