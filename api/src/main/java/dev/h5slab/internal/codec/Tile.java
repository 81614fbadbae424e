package dev.h5slab.internal.codec;

import java.lang.foreign.MemorySegment;

/**
 * A piece of a chunk that fits the first-level cache, which is read in one arrangement and written in another: as rows
 * (elements), byte planes or bit planes.
 *
 * <p>Segments are touched only by bulk copies. The loops run on arrays, so their speed does not depend on which kinds
 * of segment the JVM has seen.
 */
final class Tile implements Workspace.Context {
    /** Wider elements are cut into columns. */
    static final int MAX_WIDTH = 256;

    private static final int BYTES = 16384;
    private static final int WORDS = BYTES / Long.BYTES;

    // Rows narrower than a word are transposed as if they were a word wide, which needs the slack.
    private final byte[] rows = new byte[BYTES + Long.BYTES];
    private final long[] planes = new long[WORDS];
    private final long[][] bits = new long[Byte.SIZE][WORDS / Byte.SIZE];

    private final MemorySegment rowBytes = MemorySegment.ofArray(rows);
    private final MemorySegment planeBytes = MemorySegment.ofArray(planes);
    private final MemorySegment[] bitBytes = new MemorySegment[Byte.SIZE];

    private Tile() {
        for (int bit = 0; bit < Byte.SIZE; bit++) {
            bitBytes[bit] = MemorySegment.ofArray(bits[bit]);
        }
    }

    static Tile of(Workspace workspace) {
        return workspace.context(Tile.class, Tile::new);
    }

    /** How many elements fit. It is a multiple of 64, so that each bit plane is whole words. */
    static int height(int elementSize) {
        int width = elementSize == 2 || elementSize == 4 ? elementSize : Math.clamp(elementSize, Long.BYTES, MAX_WIDTH);
        return BYTES / width / Long.SIZE * Long.SIZE;
    }

    void readRows(MemorySegment in, long from, long pitch, int width, int count) {
        copy(in, from, pitch, rowBytes, 0, width, width, count);
    }

    void writeRows(MemorySegment out, long to, long pitch, int width, int count) {
        copy(rowBytes, 0, width, out, to, pitch, width, count);
    }

    void readBytePlanes(MemorySegment in, long from, long pitch, int width, int count) {
        int words = Math.ceilDiv(count, Long.BYTES);
        copy(in, from, pitch, planeBytes, 0, (long) words * Long.BYTES, count, width);
        Transpose.toRows(planes, rows, width, words);
    }

    void writeBytePlanes(MemorySegment out, long to, long pitch, int width, int count) {
        int words = Math.ceilDiv(count, Long.BYTES);
        Transpose.toPlanes(rows, planes, width, words);
        copy(planeBytes, 0, (long) words * Long.BYTES, out, to, pitch, count, width);
    }

    /**
     * Exchanging bits between the eight planes of a byte turns plane {@code k} into that byte of every eighth element,
     * starting at {@code k}. Those are the byte planes of elements eight times as wide. The count is a multiple of 8.
     */
    void readBitPlanes(MemorySegment in, long from, long pitch, int width, int count) {
        int words = Math.ceilDiv(count, Long.SIZE);
        long wordPitch = (long) words * Long.BYTES;
        for (int bit = 0; bit < Byte.SIZE; bit++) {
            copy(in, from + bit * pitch, Byte.SIZE * pitch, bitBytes[bit], 0, wordPitch, count / Byte.SIZE, width);
        }
        int length = width * words;
        Transpose.bits(bits, length);
        for (int bit = 0; bit < Byte.SIZE; bit++) {
            System.arraycopy(bits[bit], 0, planes, bit * length, length);
        }
        Transpose.toRows(planes, rows, Byte.SIZE * width, words);
    }

    /** The inverse of {@link #readBitPlanes}. */
    void writeBitPlanes(MemorySegment out, long to, long pitch, int width, int count) {
        int words = Math.ceilDiv(count, Long.SIZE);
        Transpose.toPlanes(rows, planes, Byte.SIZE * width, words);
        int length = width * words;
        for (int bit = 0; bit < Byte.SIZE; bit++) {
            System.arraycopy(planes, bit * length, bits[bit], 0, length);
        }
        Transpose.bits(bits, length);
        long wordPitch = (long) words * Long.BYTES;
        for (int bit = 0; bit < Byte.SIZE; bit++) {
            copy(bitBytes[bit], 0, wordPitch, out, to + bit * pitch, Byte.SIZE * pitch, count / Byte.SIZE, width);
        }
    }

    private static void copy(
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
