package dev.h5slab.internal.codec.shuffle;

/**
 * The inner loops of the shuffles. Each is a series of exchanges, in which two words trade every second bit, byte or
 * other unit: the first gives its odd ones for the second's even ones.
 *
 * <p>The exchanges are written out, and each method has one loop. The JIT's first tier counts every call, even an
 * inlined one, and its last tier takes ten times as long over a method of several loops. Nothing here relies on vector
 * instructions.
 */
final class Transpose {
    private static final long EVEN_BITS = 0x5555_5555_5555_5555L;
    private static final long EVEN_PAIRS = 0x3333_3333_3333_3333L;
    private static final long EVEN_NIBBLES = 0x0F0F_0F0F_0F0F_0F0FL;
    private static final long EVEN_BYTES = 0x00FF_00FF_00FF_00FFL;
    private static final long EVEN_SHORTS = 0x0000_FFFF_0000_FFFFL;
    private static final long EVEN_INTS = 0x0000_0000_FFFF_FFFFL;

    private Transpose() {}

    /** In each byte position of eight planes that lie a pitch apart, transposes the 8 x 8 bits. */
    static void bits(long[] in, int from, int inPitch, long[] out, int to, int outPitch, int length) {
        for (int i = 0; i < length; i++) {
            int at = from + i;
            long a = in[at];
            long b = in[at += inPitch];
            long c = in[at += inPitch];
            long d = in[at += inPitch];
            long e = in[at += inPitch];
            long f = in[at += inPitch];
            long g = in[at += inPitch];
            long h = in[at += inPitch];
            long t = ((a >>> 1) ^ b) & EVEN_BITS;
            a ^= t << 1;
            b ^= t;
            t = ((c >>> 1) ^ d) & EVEN_BITS;
            c ^= t << 1;
            d ^= t;
            t = ((e >>> 1) ^ f) & EVEN_BITS;
            e ^= t << 1;
            f ^= t;
            t = ((g >>> 1) ^ h) & EVEN_BITS;
            g ^= t << 1;
            h ^= t;
            t = ((a >>> 2) ^ c) & EVEN_PAIRS;
            a ^= t << 2;
            c ^= t;
            t = ((b >>> 2) ^ d) & EVEN_PAIRS;
            b ^= t << 2;
            d ^= t;
            t = ((e >>> 2) ^ g) & EVEN_PAIRS;
            e ^= t << 2;
            g ^= t;
            t = ((f >>> 2) ^ h) & EVEN_PAIRS;
            f ^= t << 2;
            h ^= t;
            t = ((a >>> 4) ^ e) & EVEN_NIBBLES;
            a ^= t << 4;
            e ^= t;
            t = ((b >>> 4) ^ f) & EVEN_NIBBLES;
            b ^= t << 4;
            f ^= t;
            t = ((c >>> 4) ^ g) & EVEN_NIBBLES;
            c ^= t << 4;
            g ^= t;
            t = ((d >>> 4) ^ h) & EVEN_NIBBLES;
            d ^= t << 4;
            h ^= t;
            at = to + i;
            out[at] = a;
            out[at += outPitch] = b;
            out[at += outPitch] = c;
            out[at += outPitch] = d;
            out[at += outPitch] = e;
            out[at += outPitch] = f;
            out[at += outPitch] = g;
            out[at += outPitch] = h;
        }
    }

    /** Transposes {@code count} squares of 8 x 8 bytes. A square's words lie a pitch apart, and the squares a step. */
    static void bytes(
            long[] in, int from, int inPitch, int inStep, long[] out, int to, int outPitch, int outStep, int count) {
        for (int i = 0; i < count; i++) {
            int at = from + i * inStep;
            long a = in[at];
            long b = in[at += inPitch];
            long c = in[at += inPitch];
            long d = in[at += inPitch];
            long e = in[at += inPitch];
            long f = in[at += inPitch];
            long g = in[at += inPitch];
            long h = in[at += inPitch];
            long t = ((a >>> 8) ^ b) & EVEN_BYTES;
            a ^= t << 8;
            b ^= t;
            t = ((c >>> 8) ^ d) & EVEN_BYTES;
            c ^= t << 8;
            d ^= t;
            t = ((e >>> 8) ^ f) & EVEN_BYTES;
            e ^= t << 8;
            f ^= t;
            t = ((g >>> 8) ^ h) & EVEN_BYTES;
            g ^= t << 8;
            h ^= t;
            t = ((a >>> 16) ^ c) & EVEN_SHORTS;
            a ^= t << 16;
            c ^= t;
            t = ((b >>> 16) ^ d) & EVEN_SHORTS;
            b ^= t << 16;
            d ^= t;
            t = ((e >>> 16) ^ g) & EVEN_SHORTS;
            e ^= t << 16;
            g ^= t;
            t = ((f >>> 16) ^ h) & EVEN_SHORTS;
            f ^= t << 16;
            h ^= t;
            t = ((a >>> 32) ^ e) & EVEN_INTS;
            a ^= t << 32;
            e ^= t;
            t = ((b >>> 32) ^ f) & EVEN_INTS;
            b ^= t << 32;
            f ^= t;
            t = ((c >>> 32) ^ g) & EVEN_INTS;
            c ^= t << 32;
            g ^= t;
            t = ((d >>> 32) ^ h) & EVEN_INTS;
            d ^= t << 32;
            h ^= t;
            at = to + i * outStep;
            out[at] = a;
            out[at += outPitch] = b;
            out[at += outPitch] = c;
            out[at += outPitch] = d;
            out[at += outPitch] = e;
            out[at += outPitch] = f;
            out[at += outPitch] = g;
            out[at += outPitch] = h;
        }
    }

    /** Makes rows of two bytes from two planes of {@code length} words. */
    static void joinTwo(long[] planes, long[] rows, int length) {
        for (int i = 0; i < length; i++) {
            long a = planes[i];
            long b = planes[length + i];
            long t = ((a >>> 8) ^ b) & EVEN_BYTES;
            a ^= t << 8;
            b ^= t;
            t = ((a >>> 16) ^ b) & EVEN_SHORTS;
            a ^= t << 16;
            b ^= t;
            t = ((a >>> 32) ^ b) & EVEN_INTS;
            a ^= t << 32;
            b ^= t;
            rows[2 * i] = a;
            rows[2 * i + 1] = b;
        }
    }

    static void splitTwo(long[] rows, long[] planes, int length) {
        for (int i = 0; i < length; i++) {
            long a = rows[2 * i];
            long b = rows[2 * i + 1];
            long t = ((a >>> 32) ^ b) & EVEN_INTS;
            a ^= t << 32;
            b ^= t;
            t = ((a >>> 16) ^ b) & EVEN_SHORTS;
            a ^= t << 16;
            b ^= t;
            t = ((a >>> 8) ^ b) & EVEN_BYTES;
            a ^= t << 8;
            b ^= t;
            planes[i] = a;
            planes[length + i] = b;
        }
    }

    /** Makes rows of four bytes from four planes of {@code length} words. */
    static void joinFour(long[] planes, long[] rows, int length) {
        for (int i = 0; i < length; i++) {
            long a = planes[i];
            long b = planes[length + i];
            long c = planes[2 * length + i];
            long d = planes[3 * length + i];
            long t = ((a >>> 8) ^ b) & EVEN_BYTES;
            a ^= t << 8;
            b ^= t;
            t = ((c >>> 8) ^ d) & EVEN_BYTES;
            c ^= t << 8;
            d ^= t;
            t = ((a >>> 16) ^ c) & EVEN_SHORTS;
            a ^= t << 16;
            c ^= t;
            t = ((b >>> 16) ^ d) & EVEN_SHORTS;
            b ^= t << 16;
            d ^= t;
            t = ((a >>> 32) ^ b) & EVEN_INTS;
            a ^= t << 32;
            b ^= t;
            t = ((c >>> 32) ^ d) & EVEN_INTS;
            c ^= t << 32;
            d ^= t;
            rows[4 * i] = a;
            rows[4 * i + 2] = b;
            rows[4 * i + 1] = c;
            rows[4 * i + 3] = d;
        }
    }

    static void splitFour(long[] rows, long[] planes, int length) {
        for (int i = 0; i < length; i++) {
            long a = rows[4 * i];
            long b = rows[4 * i + 2];
            long c = rows[4 * i + 1];
            long d = rows[4 * i + 3];
            long t = ((a >>> 32) ^ b) & EVEN_INTS;
            a ^= t << 32;
            b ^= t;
            t = ((c >>> 32) ^ d) & EVEN_INTS;
            c ^= t << 32;
            d ^= t;
            t = ((a >>> 16) ^ c) & EVEN_SHORTS;
            a ^= t << 16;
            c ^= t;
            t = ((b >>> 16) ^ d) & EVEN_SHORTS;
            b ^= t << 16;
            d ^= t;
            t = ((a >>> 8) ^ b) & EVEN_BYTES;
            a ^= t << 8;
            b ^= t;
            t = ((c >>> 8) ^ d) & EVEN_BYTES;
            c ^= t << 8;
            d ^= t;
            planes[i] = a;
            planes[length + i] = b;
            planes[2 * length + i] = c;
            planes[3 * length + i] = d;
        }
    }
}
