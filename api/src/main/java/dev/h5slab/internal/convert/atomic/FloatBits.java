package dev.h5slab.internal.convert.atomic;

import dev.h5slab.type.Datatype;
import dev.h5slab.type.FloatType;
import org.jspecify.annotations.Nullable;

/** The float formats that convert through a double with a few instructions. */
public enum FloatBits {
    HALF(0x1.ffcp15, 0x1.ffep15) {
        @Override
        public double decode(long bits) {
            return Float.float16ToFloat((short) bits);
        }

        @Override
        long encode(double value) {
            return Float.floatToFloat16(roundToOdd(value));
        }
    },
    BRAIN(0x1.fep127, 0x1.ffp127) {
        @Override
        public double decode(long bits) {
            return Float.intBitsToFloat((int) bits << Short.SIZE);
        }

        @Override
        long encode(double value) {
            int bits = Float.floatToRawIntBits(roundToOdd(value));
            int rounded = Double.isNaN(value) ? bits | 0x40_0000 : bits + 0x7FFF + ((bits >>> Short.SIZE) & 1);
            return Integer.toUnsignedLong(rounded) >>> Short.SIZE;
        }
    },
    SINGLE(Float.MAX_VALUE, 0x1.ffffffp127) {
        @Override
        public double decode(long bits) {
            return Float.intBitsToFloat((int) bits);
        }

        @Override
        long encode(double value) {
            return Float.floatToRawIntBits((float) value);
        }
    },
    DOUBLE(Double.MAX_VALUE, Double.POSITIVE_INFINITY) {
        @Override
        public double decode(long bits) {
            return Double.longBitsToDouble(bits);
        }

        @Override
        long encode(double value) {
            return Double.doubleToRawLongBits(value);
        }
    };

    /** The mantissa of a double but for its first 13 bits, which are 3 more than a half float has. */
    private static final long TAIL = (1L << 39) - 1;

    private final double max;
    private final double limit;

    FloatBits(double max, double limit) {
        this.max = max;
        this.limit = limit;
    }

    /** Returns null for any other type. The byte order does not count. */
    public static @Nullable FloatBits of(Datatype type) {
        if (!(type instanceof FloatType real)) {
            return null;
        }
        if (isLike(real, Datatype.FLOAT64)) {
            return DOUBLE;
        }
        if (isLike(real, Datatype.FLOAT32)) {
            return SINGLE;
        }
        if (isLike(real, Datatype.FLOAT16)) {
            return HALF;
        }
        return isLike(real, Datatype.BFLOAT16) ? BRAIN : null;
    }

    private static boolean isLike(FloatType type, FloatType standard) {
        return type.size() == standard.size()
                && type.withOrder(standard.order()).equals(standard);
    }

    public abstract double decode(long bits);

    /** Rounds half to even. */
    abstract long encode(double value);

    /** Returns the largest finite value. */
    double max() {
        return max;
    }

    /** Returns the least magnitude that rounds to infinity. */
    double limit() {
        return limit;
    }

    /** Folds the tail into one bit, so that going through a float does not round twice. */
    private static float roundToOdd(double value) {
        long bits = Double.doubleToRawLongBits(value);
        return (float) Double.longBitsToDouble((bits | ((bits & TAIL) + TAIL)) & ~TAIL);
    }
}
