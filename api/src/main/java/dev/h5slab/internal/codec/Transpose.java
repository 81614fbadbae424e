package dev.h5slab.internal.codec;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/**
 * The inner loops of the shuffles, which move eight elements at a time by butterfly exchanges between words.
 *
 * <p>Rows are {@code 8 * words} elements of {@code width} bytes. Planes are {@code width} runs of {@code words} words.
 * An exchange of {@code n} bits between two words leaves {@link #low} in the first and {@link #high} in the second.
 */
final class Transpose {
    private static final VarHandle WORD = MethodHandles.byteArrayViewVarHandle(long[].class, ByteOrder.LITTLE_ENDIAN);
    private static final boolean BIG_ENDIAN = ByteOrder.nativeOrder().equals(ByteOrder.BIG_ENDIAN);
    private static final long EVEN_INTS = 0x0000_0000_FFFF_FFFFL;
    private static final long EVEN_SHORTS = 0x0000_FFFF_0000_FFFFL;
    private static final long EVEN_BYTES = 0x00FF_00FF_00FF_00FFL;
    private static final long[] EVEN = {
        0x5555_5555_5555_5555L, 0x3333_3333_3333_3333L, 0x0F0F_0F0F_0F0F_0F0FL, EVEN_BYTES, EVEN_SHORTS, EVEN_INTS
    };

    private Transpose() {}

    static void toRows(long[] planes, byte[] rows, int width, int words) {
        fixByteOrder(planes, width * words);
        for (int column = 0; column < width; column += 8) {
            joinEight(planes, rows, width, words, groupStart(column, width));
        }
    }

    static void toPlanes(byte[] rows, long[] planes, int width, int words) {
        for (int column = 0; column < width; column += 8) {
            splitEight(rows, planes, width, words, groupStart(column, width));
        }
        fixByteOrder(planes, width * words);
    }

    /** In each byte position, transposes the 8 x 8 bits that the eight arrays hold. It is its own inverse. */
    static void bits(long[][] planes, int length) {
        for (int digit = 0; digit < 3; digit++) {
            exchange(planes, Byte.SIZE, length, digit, digit);
        }
    }

    /** Moves every bit so that one binary digit of its array's number trades with one of its place in the word. */
    static void exchange(long[][] arrays, int count, int length, int arrayDigit, int placeDigit) {
        int partner = 1 << arrayDigit;
        for (int i = 0; i < count; i++) {
            if ((i & partner) == 0) {
                exchange(arrays[i], arrays[i + partner], length, 1 << placeDigit, EVEN[placeDigit]);
            }
        }
    }

    /** Two arrays at one index are what lets the JIT compiler use vector instructions. */
    private static void exchange(long[] first, long[] second, int length, int shift, long mask) {
        for (int i = 0; i < length; i++) {
            long a = first[i];
            long b = second[i];
            long difference = ((a >>> shift) ^ b) & mask;
            first[i] = a ^ (difference << shift);
            second[i] = b ^ difference;
        }
    }

    /** Interleaves the bytes of two planes, and leaves the planes spoilt. */
    static void zip(long[] first, long[] second, long[] rows, int words) {
        for (int i = 0; i < words; i++) {
            long a = first[i];
            long b = second[i];
            long bytes = ((a >>> 8) ^ b) & EVEN_BYTES;
            a ^= bytes << 8;
            b ^= bytes;
            long shorts = ((a >>> 16) ^ b) & EVEN_SHORTS;
            first[i] = a ^ (shorts << 16);
            second[i] = b ^ shorts;
        }
        for (int i = 0; i < words; i++) {
            long a = first[i];
            long b = second[i];
            rows[2 * i] = (a & EVEN_INTS) | b << 32;
            rows[2 * i + 1] = a >>> 32 | (b & ~EVEN_INTS);
        }
    }

    /** The last group of an odd width overlaps the one before it. */
    private static int groupStart(int column, int width) {
        return Math.max(0, Math.min(column, width - 8));
    }

    /** A row narrower than a word spills into the next, which is written after it. */
    private static void joinEight(long[] planes, byte[] rows, int width, int words, int column) {
        int first = column * words;
        for (int i = 0; i < words; i++) {
            int at = 8 * i * width + column;
            long a0 = planes[first + i];
            long a1 = planes[first + words + i];
            long a2 = planes[first + 2 * words + i];
            long a3 = planes[first + 3 * words + i];
            long a4 = planes[first + 4 * words + i];
            long a5 = planes[first + 5 * words + i];
            long a6 = planes[first + 6 * words + i];
            long a7 = planes[first + 7 * words + i];
            long b0 = low(a0, a1, 8, EVEN_BYTES);
            long b1 = high(a0, a1, 8, EVEN_BYTES);
            long b2 = low(a2, a3, 8, EVEN_BYTES);
            long b3 = high(a2, a3, 8, EVEN_BYTES);
            long b4 = low(a4, a5, 8, EVEN_BYTES);
            long b5 = high(a4, a5, 8, EVEN_BYTES);
            long b6 = low(a6, a7, 8, EVEN_BYTES);
            long b7 = high(a6, a7, 8, EVEN_BYTES);
            long c0 = low(b0, b2, 16, EVEN_SHORTS);
            long c1 = low(b1, b3, 16, EVEN_SHORTS);
            long c2 = high(b0, b2, 16, EVEN_SHORTS);
            long c3 = high(b1, b3, 16, EVEN_SHORTS);
            long c4 = low(b4, b6, 16, EVEN_SHORTS);
            long c5 = low(b5, b7, 16, EVEN_SHORTS);
            long c6 = high(b4, b6, 16, EVEN_SHORTS);
            long c7 = high(b5, b7, 16, EVEN_SHORTS);
            WORD.set(rows, at, low(c0, c4, 32, EVEN_INTS));
            WORD.set(rows, width + at, low(c1, c5, 32, EVEN_INTS));
            WORD.set(rows, 2 * width + at, low(c2, c6, 32, EVEN_INTS));
            WORD.set(rows, 3 * width + at, low(c3, c7, 32, EVEN_INTS));
            WORD.set(rows, 4 * width + at, high(c0, c4, 32, EVEN_INTS));
            WORD.set(rows, 5 * width + at, high(c1, c5, 32, EVEN_INTS));
            WORD.set(rows, 6 * width + at, high(c2, c6, 32, EVEN_INTS));
            WORD.set(rows, 7 * width + at, high(c3, c7, 32, EVEN_INTS));
        }
    }

    private static void splitEight(byte[] rows, long[] planes, int width, int words, int column) {
        int first = column * words;
        for (int i = 0; i < words; i++) {
            int at = 8 * i * width + column;
            long a0 = (long) WORD.get(rows, at);
            long a1 = (long) WORD.get(rows, width + at);
            long a2 = (long) WORD.get(rows, 2 * width + at);
            long a3 = (long) WORD.get(rows, 3 * width + at);
            long a4 = (long) WORD.get(rows, 4 * width + at);
            long a5 = (long) WORD.get(rows, 5 * width + at);
            long a6 = (long) WORD.get(rows, 6 * width + at);
            long a7 = (long) WORD.get(rows, 7 * width + at);
            long b0 = low(a0, a4, 32, EVEN_INTS);
            long b1 = low(a1, a5, 32, EVEN_INTS);
            long b2 = low(a2, a6, 32, EVEN_INTS);
            long b3 = low(a3, a7, 32, EVEN_INTS);
            long b4 = high(a0, a4, 32, EVEN_INTS);
            long b5 = high(a1, a5, 32, EVEN_INTS);
            long b6 = high(a2, a6, 32, EVEN_INTS);
            long b7 = high(a3, a7, 32, EVEN_INTS);
            long c0 = low(b0, b2, 16, EVEN_SHORTS);
            long c1 = low(b1, b3, 16, EVEN_SHORTS);
            long c2 = high(b0, b2, 16, EVEN_SHORTS);
            long c3 = high(b1, b3, 16, EVEN_SHORTS);
            long c4 = low(b4, b6, 16, EVEN_SHORTS);
            long c5 = low(b5, b7, 16, EVEN_SHORTS);
            long c6 = high(b4, b6, 16, EVEN_SHORTS);
            long c7 = high(b5, b7, 16, EVEN_SHORTS);
            planes[first + i] = low(c0, c1, 8, EVEN_BYTES);
            planes[first + words + i] = high(c0, c1, 8, EVEN_BYTES);
            planes[first + 2 * words + i] = low(c2, c3, 8, EVEN_BYTES);
            planes[first + 3 * words + i] = high(c2, c3, 8, EVEN_BYTES);
            planes[first + 4 * words + i] = low(c4, c5, 8, EVEN_BYTES);
            planes[first + 5 * words + i] = high(c4, c5, 8, EVEN_BYTES);
            planes[first + 6 * words + i] = low(c6, c7, 8, EVEN_BYTES);
            planes[first + 7 * words + i] = high(c6, c7, 8, EVEN_BYTES);
        }
    }

    private static long low(long a, long b, int shift, long mask) {
        return a ^ ((((a >>> shift) ^ b) & mask) << shift);
    }

    private static long high(long a, long b, int shift, long mask) {
        return b ^ (((a >>> shift) ^ b) & mask);
    }

    /** Planes are copied as bytes, and the loops take a word's lowest byte for its first. */
    static void fixByteOrder(long[] planes, int length) {
        if (BIG_ENDIAN) {
            for (int i = 0; i < length; i++) {
                planes[i] = Long.reverseBytes(planes[i]);
            }
        }
    }
}
