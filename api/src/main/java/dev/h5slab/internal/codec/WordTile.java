package dev.h5slab.internal.codec;

import java.lang.foreign.MemorySegment;

/**
 * The tile for elements of 1, 2, 4 or 8 bytes, whose loops the JIT compiler turns into vector instructions.
 *
 * <p>A bit's address is the number of its plane, of its word, and of its place in the word. {@link Transpose#exchange}
 * between pairs of planes swaps one binary digit of the plane with one of the place. The digits of the place take
 * their turns from the lowest up, with those of the plane in rotation. That moves the plane's number into the bottom of
 * the place and shifts the element's number above it, so each word holds whole elements. It remains to deal the words
 * out in order. Byte planes leave the lowest three digits of the place alone.
 */
final class WordTile implements Tile {
    private static final int PLACE_DIGITS = 6;
    private static final int BYTE_DIGITS = 3;

    private final long[] rows = new long[WORDS];
    /** For each byte of the element, its byte plane, or its eight bit planes. */
    private final long[][] byByte = new long[Long.BYTES][];
    /** For each bit of a byte, that bit plane of each byte of the element. */
    private final long[][] byBit = new long[Byte.SIZE][WORDS / Byte.SIZE];

    private final MemorySegment rowBytes = MemorySegment.ofArray(rows);
    private final MemorySegment[] planeBytes = new MemorySegment[Long.BYTES];

    WordTile() {
        for (int i = 0; i < byByte.length; i++) {
            byByte[i] = new long[WORDS / (i + 1)];
            planeBytes[i] = MemorySegment.ofArray(byByte[i]);
        }
    }

    @Override
    public int height(int elementSize) {
        return BYTES / elementSize;
    }

    @Override
    public void readRows(MemorySegment in, long from, long pitch, int width, int count) {
        Tile.copy(in, from, pitch, rowBytes, 0, width, width, count);
        Transpose.fixByteOrder(rows, WORDS);
    }

    @Override
    public void writeRows(MemorySegment out, long to, long pitch, int width, int count) {
        Transpose.fixByteOrder(rows, WORDS);
        Tile.copy(rowBytes, 0, width, out, to, pitch, width, count);
    }

    @Override
    public void readBytePlanes(MemorySegment in, long from, long pitch, int width, int count) {
        int words = Math.ceilDiv(count, Long.BYTES);
        int digits = Integer.numberOfTrailingZeros(width);
        for (int column = 0; column < width; column++) {
            MemorySegment.copy(in, from + column * pitch, planeBytes[column], 0, count);
            Transpose.fixByteOrder(byByte[column], words);
        }
        if (width == 2) {
            // The usual pixel, for which all the exchanges fit in one pass.
            Transpose.zip(byByte[0], byByte[1], rows, words);
            return;
        }
        for (int place = BYTE_DIGITS; place < PLACE_DIGITS; place++) {
            Transpose.exchange(byByte, width, words, (place - BYTE_DIGITS) % digits, place);
        }
        for (int column = 0; column < width; column++) {
            deal(byByte[column], 0, words, turn(column, digits, BYTE_DIGITS), width);
        }
    }

    @Override
    public void writeBytePlanes(MemorySegment out, long to, long pitch, int width, int count) {
        int words = Math.ceilDiv(count, Long.BYTES);
        int digits = Integer.numberOfTrailingZeros(width);
        for (int column = 0; column < width; column++) {
            collect(byByte[column], 0, words, turn(column, digits, BYTE_DIGITS), width);
        }
        for (int place = PLACE_DIGITS - 1; place >= BYTE_DIGITS; place--) {
            Transpose.exchange(byByte, width, words, (place - BYTE_DIGITS) % digits, place);
        }
        for (int column = 0; column < width; column++) {
            Transpose.fixByteOrder(byByte[column], words);
            MemorySegment.copy(planeBytes[column], 0, out, to + column * pitch, count);
        }
    }

    /** The planes are grouped first by byte and then by bit, which keeps each exchange's arrays long. */
    @Override
    public void readBitPlanes(MemorySegment in, long from, long pitch, int width, int count) {
        int words = Math.ceilDiv(count, Long.SIZE);
        int digits = BYTE_DIGITS + Integer.numberOfTrailingZeros(width);
        long wordPitch = (long) words * Long.BYTES;
        for (int column = 0; column < width; column++) {
            long first = from + column * pitch * Byte.SIZE;
            Tile.copy(in, first, pitch, planeBytes[column], 0, wordPitch, count / Byte.SIZE, Byte.SIZE);
            Transpose.fixByteOrder(byByte[column], Byte.SIZE * words);
        }
        exchangeBytesOfBitPlanes(width, words, digits);
        for (int plane = 0; plane < Byte.SIZE * width; plane++) {
            System.arraycopy(byByte[plane >> 3], (plane & 7) * words, byBit[plane & 7], (plane >> 3) * words, words);
        }
        for (int place = 0; place < PLACE_DIGITS; place++) {
            exchangeBits(width * words, place % digits, place);
        }
        for (int plane = 0; plane < Byte.SIZE * width; plane++) {
            deal(byBit[plane & 7], (plane >> 3) * words, words, turn(plane, digits, PLACE_DIGITS), Byte.SIZE * width);
        }
    }

    @Override
    public void writeBitPlanes(MemorySegment out, long to, long pitch, int width, int count) {
        int words = Math.ceilDiv(count, Long.SIZE);
        int digits = BYTE_DIGITS + Integer.numberOfTrailingZeros(width);
        for (int plane = 0; plane < Byte.SIZE * width; plane++) {
            collect(
                    byBit[plane & 7],
                    (plane >> 3) * words,
                    words,
                    turn(plane, digits, PLACE_DIGITS),
                    Byte.SIZE * width);
        }
        for (int place = PLACE_DIGITS - 1; place >= 0; place--) {
            exchangeBits(width * words, place % digits, place);
        }
        for (int plane = 0; plane < Byte.SIZE * width; plane++) {
            System.arraycopy(byBit[plane & 7], (plane >> 3) * words, byByte[plane >> 3], (plane & 7) * words, words);
        }
        exchangeBytesOfBitPlanes(width, words, digits);
        long wordPitch = (long) words * Long.BYTES;
        for (int column = 0; column < width; column++) {
            Transpose.fixByteOrder(byByte[column], Byte.SIZE * words);
            long first = to + column * pitch * Byte.SIZE;
            Tile.copy(planeBytes[column], 0, wordPitch, out, first, pitch, count / Byte.SIZE, Byte.SIZE);
        }
    }

    /** Each of these digits has one turn only, so their order does not matter. */
    private void exchangeBytesOfBitPlanes(int width, int words, int digits) {
        for (int place = BYTE_DIGITS; place < digits; place++) {
            Transpose.exchange(byByte, width, Byte.SIZE * words, place - BYTE_DIGITS, place);
        }
    }

    private void exchangeBits(int length, int digit, int place) {
        if (digit < BYTE_DIGITS) {
            Transpose.exchange(byBit, Byte.SIZE, length, digit, place);
        }
    }

    /** Where a plane's words come among the others, once so many exchanges have rotated its digits. */
    private static int turn(int plane, int digits, int exchanges) {
        int by = exchanges % digits;
        return (plane >>> by | plane << (digits - by)) & ((1 << digits) - 1);
    }

    private void deal(long[] plane, int from, int words, int first, int step) {
        long[] to = rows;
        for (int i = 0, at = first; i < words; i++, at += step) {
            to[at] = plane[from + i];
        }
    }

    private void collect(long[] plane, int to, int words, int first, int step) {
        long[] from = rows;
        for (int i = 0, at = first; i < words; i++, at += step) {
            plane[to + i] = from[at];
        }
    }
}
