package dev.h5slab.internal.codec;

import java.lang.foreign.MemorySegment;

/** The bit shuffle of one block: every element's lowest bit, then every second bit, and so on, eight to a byte. */
record BitPlanes(int elementSize) {
    /** The count of elements is a multiple of 8. */
    void shuffle(MemorySegment in, long from, MemorySegment out, long to, long count, Workspace workspace) {
        Tile tile = Tile.of(workspace, elementSize);
        int height = tile.height(elementSize);
        for (long row = 0; row < count; row += height) {
            int rows = (int) Math.min(height, count - row);
            for (int column = 0; column < elementSize; column += Tile.MAX_WIDTH) {
                int width = Math.min(Tile.MAX_WIDTH, elementSize - column);
                tile.readRows(in, from + row * elementSize + column, elementSize, width, rows);
                tile.writeBitPlanes(out, to + column * count + row / Byte.SIZE, count / Byte.SIZE, width, rows);
            }
        }
    }

    /** The count of elements is a multiple of 8. */
    void unshuffle(MemorySegment in, long from, MemorySegment out, long to, long count, Workspace workspace) {
        Tile tile = Tile.of(workspace, elementSize);
        int height = tile.height(elementSize);
        for (long row = 0; row < count; row += height) {
            int rows = (int) Math.min(height, count - row);
            for (int column = 0; column < elementSize; column += Tile.MAX_WIDTH) {
                int width = Math.min(Tile.MAX_WIDTH, elementSize - column);
                tile.readBitPlanes(in, from + column * count + row / Byte.SIZE, count / Byte.SIZE, width, rows);
                tile.writeRows(out, to + row * elementSize + column, elementSize, width, rows);
            }
        }
    }
}
