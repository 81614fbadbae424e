package dev.h5slab.internal.convert.atomic;

import dev.h5slab.type.Datatype;
import dev.h5slab.type.IntegerType;
import org.jspecify.annotations.Nullable;

/** Where an integer lies in a word. A 64-bit unsigned value of 2^63 or more is held as a negative long. */
public record IntegerBits(int offset, int precision, boolean signed) {
    /** Returns null unless the type is an integer of at most 8 bytes. */
    public static @Nullable IntegerBits of(Datatype type) {
        return type instanceof IntegerType integer && integer.size() <= Long.BYTES
                ? new IntegerBits(integer.bitOffset(), integer.precision(), integer.signed())
                : null;
    }

    public long decode(long bits) {
        int spare = Long.SIZE - precision;
        long raised = bits << (spare - offset);
        return signed ? raised >> spare : raised >>> spare;
    }

    long encode(long value) {
        return (value & (-1L >>> (Long.SIZE - precision))) << offset;
    }

    /** Rounds a decoded value half to even. */
    public double toDouble(long value) {
        return passesLong() && value < 0 ? 2.0 * (double) ((value >>> 1) | (value & 1)) : (double) value;
    }

    boolean passesLong() {
        return !signed && precision == Long.SIZE;
    }

    long min() {
        return signed ? -1L << (precision - 1) : 0;
    }

    /** Returns the largest value that a long holds too. */
    long max() {
        return signed ? ~min() : Long.MAX_VALUE >>> Math.max(0, Long.SIZE - 1 - precision);
    }
}
