package dev.h5slab.internal.codec;

import java.lang.foreign.MemorySegment;

/** The tile for elements of any width, which moves eight of them at a time. */
final class AnyWidthTile implements Tile {
    // Rows narrower than a word are transposed as if they were a word wide, which needs the slack.
    private final byte[] rows = new byte[BYTES + Long.BYTES];
    private final long[] planes = new long[WORDS];
    private final long[][] bits = new long[Byte.SIZE][WORDS / Byte.SIZE];

    private final MemorySegment rowBytes = MemorySegment.ofArray(rows);
    private final MemorySegment planeBytes = MemorySegment.ofArray(planes);
    private final MemorySegment[] bitBytes = new MemorySegment[Byte.SIZE];

    AnyWidthTile() {
        for (int bit = 0; bit < Byte.SIZE; bit++) {
            bitBytes[bit] = MemorySegment.ofArray(bits[bit]);
        }
    }

    @Override
    public int height(int elementSize) {
        return BYTES / Math.clamp(elementSize, Long.BYTES, MAX_WIDTH) / Long.SIZE * Long.SIZE;
    }

    @Override
    public void readRows(MemorySegment in, long from, long pitch, int width, int count) {
        Tile.copy(in, from, pitch, rowBytes, 0, width, width, count);
    }

    @Override
    public void writeRows(MemorySegment out, long to, long pitch, int width, int count) {
        Tile.copy(rowBytes, 0, width, out, to, pitch, width, count);
    }

    @Override
    public void readBytePlanes(MemorySegment in, long from, long pitch, int width, int count) {
        int words = Math.ceilDiv(count, Long.BYTES);
        Tile.copy(in, from, pitch, planeBytes, 0, (long) words * Long.BYTES, count, width);
        Transpose.toRows(planes, rows, width, words);
    }

    @Override
    public void writeBytePlanes(MemorySegment out, long to, long pitch, int width, int count) {
        int words = Math.ceilDiv(count, Long.BYTES);
        Transpose.toPlanes(rows, planes, width, words);
        Tile.copy(planeBytes, 0, (long) words * Long.BYTES, out, to, pitch, count, width);
    }

    /**
     * Exchanging bits between the eight planes of a byte turns plane {@code k} into that byte of every eighth element,
     * starting at {@code k}. Those are the byte planes of elements eight times as wide.
     */
    @Override
    public void readBitPlanes(MemorySegment in, long from, long pitch, int width, int count) {
        int words = Math.ceilDiv(count, Long.SIZE);
        long wordPitch = (long) words * Long.BYTES;
        for (int bit = 0; bit < Byte.SIZE; bit++) {
            Tile.copy(in, from + bit * pitch, Byte.SIZE * pitch, bitBytes[bit], 0, wordPitch, count / Byte.SIZE, width);
        }
        int length = width * words;
        Transpose.bits(bits, length);
        for (int bit = 0; bit < Byte.SIZE; bit++) {
            System.arraycopy(bits[bit], 0, planes, bit * length, length);
        }
        Transpose.toRows(planes, rows, Byte.SIZE * width, words);
    }

    /** The inverse of {@link #readBitPlanes}. */
    @Override
    public void writeBitPlanes(MemorySegment out, long to, long pitch, int width, int count) {
        int words = Math.ceilDiv(count, Long.SIZE);
        Transpose.toPlanes(rows, planes, Byte.SIZE * width, words);
        int length = width * words;
        for (int bit = 0; bit < Byte.SIZE; bit++) {
            System.arraycopy(planes, bit * length, bits[bit], 0, length);
        }
        Transpose.bits(bits, length);
        long wordPitch = (long) words * Long.BYTES;
        for (int bit = 0; bit < Byte.SIZE; bit++) {
            Tile.copy(bitBytes[bit], 0, wordPitch, out, to + bit * pitch, Byte.SIZE * pitch, count / Byte.SIZE, width);
        }
    }
}
