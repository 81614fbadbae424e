package dev.h5slab.internal.codec.shuffle;

import dev.h5slab.internal.codec.scratch.Scratch;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;

/**
 * A piece of a chunk that fits the first-level cache, which is read as rows (elements) and written as planes, or the
 * other way. Segments are touched only by bulk copies. The loops run on arrays, which are quick to reach before the JIT
 * has done its work, and whichever kinds of segment it has seen.
 *
 * <p>Any width takes two passes, through <em>wide rows</em> of eight elements each, which are whole words. Byte
 * {@code c} of every eighth element, starting at {@code k}, is the wide rows' byte plane {@code k * width + c}. One
 * transposition makes those from byte plane {@code c}, or from its eight bit planes. A second makes the wide rows.
 */
final class Tile implements Scratch.Context {
    /** Wider elements are cut into columns. */
    static final int MAX_WIDTH = 256;

    private static final int BYTES = 16384;
    private static final boolean BIG_ENDIAN = ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN);

    private final long[] first = new long[BYTES / Long.BYTES];
    private final long[] second = new long[BYTES / Long.BYTES];
    private final MemorySegment firstBytes = MemorySegment.ofArray(first);
    private final MemorySegment secondBytes = MemorySegment.ofArray(second);

    private int width;
    private int count;
    private boolean bits;

    /** The words in a bit plane. A byte plane has eight times as many. */
    private int words;

    /** How many elements fit. It is a multiple of 64, so that each bit plane is whole words. */
    static int height(int elementSize) {
        return BYTES / Math.min(elementSize, MAX_WIDTH) / Long.SIZE * Long.SIZE;
    }

    /** Prepares for {@code count} elements of {@code width} bytes. For bit planes the count is a multiple of 8. */
    void reshape(int width, int count, boolean bits) {
        this.width = width;
        this.count = count;
        this.bits = bits;
        words = (count + Long.SIZE - 1) / Long.SIZE;
    }

    /** A pitch is the distance from one row or plane of a segment to the next. */
    void toRows(MemorySegment in, long from, long planePitch, MemorySegment out, long to, long rowPitch) {
        int perByte = bits ? Byte.SIZE : 1;
        copy(in, from, planePitch, firstBytes, 0, Long.SIZE * words / perByte, count / perByte, width * perByte);
        copy(rearrange(false), 0, width, out, to, rowPitch, width, count);
    }

    void toPlanes(MemorySegment in, long from, long rowPitch, MemorySegment out, long to, long planePitch) {
        int perByte = bits ? Byte.SIZE : 1;
        copy(in, from, rowPitch, firstBytes, 0, width, width, count);
        copy(rearrange(true), 0, Long.SIZE * words / perByte, out, to, planePitch, count / perByte, width * perByte);
    }

    /** Turns the rows in the first array into planes, or its planes into rows, and returns where they then are. */
    private MemorySegment rearrange(boolean toPlanes) {
        fixByteOrder(first);
        if (!bits && (width == 2 || width == 4 || width % Long.BYTES == 0)) {
            inOnePass(toPlanes);
            fixByteOrder(second);
            return secondBytes;
        }
        if (toPlanes) {
            splitRows(first, second, width, words);
            narrowPlanes();
        } else {
            widenPlanes();
            joinPlanes(second, first, width, words);
        }
        fixByteOrder(first);
        return firstBytes;
    }

    private void inOnePass(boolean toPlanes) {
        int length = Byte.SIZE * words;
        if (width == 2 && toPlanes) {
            Transpose.splitTwo(first, second, length);
        } else if (width == 2) {
            Transpose.joinTwo(first, second, length);
        } else if (width == 4 && toPlanes) {
            Transpose.splitFour(first, second, length);
        } else if (width == 4) {
            Transpose.joinFour(first, second, length);
        } else if (toPlanes) {
            splitRows(first, second, width / Long.BYTES, length);
        } else {
            joinPlanes(first, second, width / Long.BYTES, length);
        }
    }

    private void widenPlanes() {
        for (int column = 0; column < width; column++) {
            int at = column * words;
            if (bits) {
                Transpose.bits(first, 8 * at, words, second, at, width * words, words);
            } else {
                Transpose.bytes(first, 8 * at, 1, 8, second, at, width * words, 1, words);
            }
        }
    }

    private void narrowPlanes() {
        for (int column = 0; column < width; column++) {
            int at = column * words;
            if (bits) {
                Transpose.bits(second, at, width * words, first, 8 * at, words, words);
            } else {
                Transpose.bytes(second, at, width * words, 1, first, 8 * at, 1, 8, words);
            }
        }
    }

    /** Makes rows of {@code rowWords} words from byte planes of {@code length} words. */
    private static void joinPlanes(long[] planes, long[] rows, int rowWords, int length) {
        for (int word = 0; word < rowWords; word++) {
            Transpose.bytes(planes, 8 * word * length, length, 1, rows, word, rowWords, 8 * rowWords, length);
        }
    }

    private static void splitRows(long[] rows, long[] planes, int rowWords, int length) {
        for (int word = 0; word < rowWords; word++) {
            Transpose.bytes(rows, word, rowWords, 8 * rowWords, planes, 8 * word * length, length, 1, length);
        }
    }

    /** Words are copied as bytes, and the loops take a word's lowest byte for its first. */
    private void fixByteOrder(long[] array) {
        for (int i = 0; BIG_ENDIAN && i < 8 * words * width; i++) {
            array[i] = Long.reverseBytes(array[i]);
        }
    }

    /** Copies {@code runs} runs of {@code bytes} bytes each. */
    private static void copy(
            MemorySegment in, long from, long inPitch, MemorySegment out, long to, long outPitch, int bytes, int runs) {
        int joined = inPitch == bytes && outPitch == bytes ? runs : 1;
        for (int run = 0; run < runs; run += joined) {
            MemorySegment.copy(in, from + run * inPitch, out, to + run * outPitch, (long) bytes * joined);
        }
    }
}
