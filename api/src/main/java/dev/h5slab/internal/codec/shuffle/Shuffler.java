package dev.h5slab.internal.codec.shuffle;

import dev.h5slab.internal.codec.scratch.Scratch;
import java.lang.foreign.MemorySegment;

/**
 * Sorts elements into planes: every element's first byte, then every second byte, and so on, or likewise their bits,
 * eight to a byte. Bytes that make no whole element, or for bits no whole group of eight elements, follow unchanged.
 */
public final class Shuffler {
    /** Leaves everything in order. */
    public static final Shuffler NONE = ofBytes(1);

    private final int elementSize;
    private final boolean bits;

    private Shuffler(int elementSize, boolean bits) {
        this.elementSize = elementSize;
        this.bits = bits;
    }

    public static Shuffler ofBytes(int elementSize) {
        return new Shuffler(elementSize, false);
    }

    public static Shuffler ofBits(int elementSize) {
        return new Shuffler(elementSize, true);
    }

    public void shuffle(MemorySegment in, long from, MemorySegment out, long to, long bytes, Scratch scratch) {
        walk(true, in, from, out, to, bytes, scratch);
    }

    public void unshuffle(MemorySegment in, long from, MemorySegment out, long to, long bytes, Scratch scratch) {
        walk(false, in, from, out, to, bytes, scratch);
    }

    private void walk(
            boolean toPlanes, MemorySegment in, long from, MemorySegment out, long to, long bytes, Scratch scratch) {
        long count = elementsToMove(bytes);
        int perByte = bits ? Byte.SIZE : 1;
        int height = Tile.height(elementSize);
        for (long row = 0; row < count; row += height) {
            Tile tile = scratch.context(Tile.class, Tile::new);
            int rows = (int) Math.min(height, count - row);
            for (int column = 0; column < elementSize; column += Tile.MAX_WIDTH) {
                long inRows = row * elementSize + column;
                long inPlanes = column * count + row / perByte;
                tile.reshape(Math.min(Tile.MAX_WIDTH, elementSize - column), rows, bits);
                if (toPlanes) {
                    tile.toPlanes(in, from + inRows, elementSize, out, to + inPlanes, count / perByte);
                } else {
                    tile.toRows(in, from + inPlanes, count / perByte, out, to + inRows, elementSize);
                }
            }
        }
        long moved = count * elementSize;
        if (moved < bytes) {
            MemorySegment.copy(in, from + moved, out, to + moved, bytes - moved);
        }
    }

    private long elementsToMove(long bytes) {
        long count = bytes / elementSize;
        if (bits) {
            return count - count % Byte.SIZE;
        }
        // One-byte elements, and a lone element, are already in order.
        return elementSize == 1 || count == 1 ? 0 : count;
    }
}
