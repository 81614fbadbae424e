package dev.h5slab.internal.codec;

import java.lang.foreign.MemorySegment;

/**
 * A piece of a chunk that fits the first-level cache, which is read in one arrangement and written in another: as rows
 * (elements), byte planes or bit planes. Each call moves {@code count} elements of {@code width} bytes, whose rows or
 * planes lie {@code pitch} bytes apart in the segment. For bit planes the count is a multiple of 8.
 *
 * <p>Segments are touched only by bulk copies. The loops run on arrays, so their speed does not depend on which kinds
 * of segment the JVM has seen.
 */
sealed interface Tile extends Workspace.Context permits WordTile, AnyWidthTile {
    /** Wider elements are cut into columns. */
    int MAX_WIDTH = 256;

    int BYTES = 16384;
    int WORDS = BYTES / Long.BYTES;

    static Tile of(Workspace workspace, int elementSize) {
        return Long.BYTES % elementSize == 0
                ? workspace.context(WordTile.class, WordTile::new)
                : workspace.context(AnyWidthTile.class, AnyWidthTile::new);
    }

    /** How many elements fit. It is a multiple of 64, so that each bit plane is whole words. */
    int height(int elementSize);

    void readRows(MemorySegment in, long from, long pitch, int width, int count);

    void writeRows(MemorySegment out, long to, long pitch, int width, int count);

    void readBytePlanes(MemorySegment in, long from, long pitch, int width, int count);

    void writeBytePlanes(MemorySegment out, long to, long pitch, int width, int count);

    void readBitPlanes(MemorySegment in, long from, long pitch, int width, int count);

    void writeBitPlanes(MemorySegment out, long to, long pitch, int width, int count);

    /** Copies {@code runs} runs of {@code bytes} bytes each. */
    static void copy(
            MemorySegment in,
            long from,
            long inPitch,
            MemorySegment out,
            long to,
            long outPitch,
            long bytes,
            int runs) {
        if (inPitch == bytes && outPitch == bytes) {
            MemorySegment.copy(in, from, out, to, bytes * runs);
            return;
        }
        for (int run = 0; run < runs; run++) {
            MemorySegment.copy(in, from + run * inPitch, out, to + run * outPitch, bytes);
        }
    }
}
