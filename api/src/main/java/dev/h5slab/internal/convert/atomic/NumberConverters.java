package dev.h5slab.internal.convert.atomic;

import dev.h5slab.internal.convert.loop.WordConverter;
import dev.h5slab.type.Datatype;
import org.jspecify.annotations.Nullable;

/** Converts between integers of at most 8 bytes and the common floats, with the same results as {@link ExactNumber}. */
public final class NumberConverters {
    private NumberConverters() {}

    /** Returns null if either number needs {@link ExactNumber}. */
    public static @Nullable WordConverter between(Datatype from, Datatype to, boolean saturate) {
        IntegerBits fromInteger = IntegerBits.of(from);
        IntegerBits toInteger = IntegerBits.of(to);
        FloatBits fromFloat = FloatBits.of(from);
        FloatBits toFloat = FloatBits.of(to);
        boolean mayOverflow = !Operations.alwaysFits(from, to);
        boolean check = mayOverflow && !saturate;
        boolean clamp = mayOverflow && saturate;
        if (fromInteger != null && toInteger != null) {
            long min = Math.max(fromInteger.min(), toInteger.min());
            return new IntegerToInteger(fromInteger, toInteger, min, toInteger.max(), check, clamp);
        }
        if (fromFloat != null && toInteger != null) {
            double end = Math.scalb(1.0, toInteger.precision() - (toInteger.signed() ? 1 : 0));
            return new FloatToInteger(fromFloat, toInteger, toInteger.min(), toInteger.max(), end, saturate);
        }
        if (toFloat == null) {
            return null;
        }
        var target = new FloatTarget(toFloat, toFloat.max(), toFloat.limit(), check, clamp);
        if (fromInteger != null) {
            return new IntegerToFloat(fromInteger, target, fromInteger.precision() > 53 && toFloat != FloatBits.DOUBLE);
        }
        if (fromFloat == null) {
            return null;
        }
        return fromFloat == toFloat ? WordConverter.SAME : new FloatToFloat(fromFloat, target);
    }

    private record IntegerToInteger(IntegerBits from, IntegerBits to, long min, long max, boolean check, boolean clamp)
            implements WordConverter {
        @Override
        public boolean fits(long bits) {
            long value = from.decode(bits);
            return !check || (value >= min && value <= max);
        }

        @Override
        public long convert(long bits) {
            long value = from.decode(bits);
            long belowMin = from.passesLong() ? max : min;
            if (clamp) {
                value = value < min ? belowMin : value;
                value = value > max ? max : value;
            }
            return to.encode(value);
        }
    }

    /** @param end the least value that is too large */
    private record FloatToInteger(FloatBits from, IntegerBits to, long min, long max, double end, boolean clamp)
            implements WordConverter {
        @Override
        public boolean fits(long bits) {
            double value = from.decode(bits);
            return clamp || (Math.rint(value) == value && value >= (double) min && value < end);
        }

        @Override
        public long convert(long bits) {
            double value = from.decode(bits);
            double whole = clamp ? Math.rint(value) : value;
            long result = (long) whole;
            if (clamp) {
                result = result < min ? min : result;
                result = result > max ? max : result;
            }
            if (to.passesLong() && whole >= 0x1p63) {
                result = Long.MIN_VALUE + (long) (whole - 0x1p63);
            }
            return to.encode(result);
        }
    }

    private record FloatTarget(FloatBits format, double max, double limit, boolean check, boolean clamp) {
        boolean fits(double value) {
            double magnitude = Math.abs(value);
            return !(check && magnitude >= limit && magnitude <= Double.MAX_VALUE);
        }

        long encode(double value) {
            double magnitude = Math.abs(value);
            double nearest = value;
            if (clamp && magnitude >= limit && magnitude <= Double.MAX_VALUE) {
                nearest = value < 0 ? -max : max;
            }
            return format.encode(nearest);
        }
    }

    private record FloatToFloat(FloatBits from, FloatTarget to) implements WordConverter {
        @Override
        public boolean fits(long bits) {
            return to.fits(from.decode(bits));
        }

        @Override
        public long convert(long bits) {
            return to.encode(from.decode(bits));
        }
    }

    /** @param roundsTwice whether a value can be rounded both on its way into a double and out of it */
    private record IntegerToFloat(IntegerBits from, FloatTarget to, boolean roundsTwice) implements WordConverter {
        /** The bits of a long that a double may lack. */
        private static final long TAIL = (1 << 11) - 1;

        @Override
        public boolean fits(long bits) {
            return to.fits(decode(bits));
        }

        @Override
        public long convert(long bits) {
            return to.encode(decode(bits));
        }

        private double decode(long bits) {
            long value = from.decode(bits);
            long lowestExact = from.signed() ? -(1L << 53) : 0;
            if (roundsTwice && (value > 1L << 53 || value < lowestExact)) {
                value = (value | ((value & TAIL) + TAIL)) & ~TAIL;
            }
            return from.toDouble(value);
        }
    }
}
