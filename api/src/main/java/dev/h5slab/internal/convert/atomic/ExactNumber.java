package dev.h5slab.internal.convert.atomic;

import static dev.h5slab.type.Datatype.FLOAT64;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.ByteOrder.BIG_ENDIAN;

import dev.h5slab.type.Datatype;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.IntegerType;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteOrder;

/**
 * The value of any integer or float, without rounding: {@code magnitude} times 2 to the {@code exponent}.
 *
 * @param kind whether the magnitude and the exponent mean anything
 */
public record ExactNumber(Kind kind, boolean negative, BigInteger magnitude, long exponent) {
    enum Kind {
        FINITE,
        INFINITE,
        NAN
    }

    public static ExactNumber of(BigInteger value) {
        return new ExactNumber(Kind.FINITE, value.signum() < 0, value.abs(), 0);
    }

    /** Keeps at least {@code bits} bits and marks what is left over in one more, so that later rounding is right. */
    public static ExactNumber of(BigDecimal value, int bits) {
        if (value.scale() <= 0) {
            return of(value.toBigInteger());
        }
        BigInteger divisor = BigInteger.TEN.pow(value.scale());
        int shift = divisor.bitLength() + bits + 2;
        BigInteger[] parts = value.unscaledValue().abs().shiftLeft(shift).divideAndRemainder(divisor);
        return new ExactNumber(
                Kind.FINITE, value.signum() < 0, parts[1].signum() == 0 ? parts[0] : parts[0].setBit(0), -shift);
    }

    public static ExactNumber of(double value) {
        return read(FLOAT64, MemorySegment.ofArray(new double[] {value}), 0);
    }

    /** Returns the number that an enum member's bits stand for. */
    public static BigInteger valueOf(IntegerType base, long bits) {
        return base.signed() || bits >= 0 ? BigInteger.valueOf(bits) : new BigInteger(Long.toUnsignedString(bits));
    }

    /** Reads an integer or a float. */
    public static ExactNumber read(Datatype type, MemorySegment segment, long at) {
        if (type instanceof IntegerType integer) {
            return of(readInteger(integer, segment, at));
        }
        FloatType real = (FloatType) type;
        BigInteger bits = load(segment, at, real.size(), real.order());
        boolean negative = bits.testBit(real.signPosition());
        long stored = field(bits, real.exponentPosition(), real.exponentBits()).longValue();
        BigInteger mantissa = field(bits, real.mantissaPosition(), real.mantissaBits());
        int fractionBits = fractionBits(real);
        if (stored == topExponent(real)) {
            Kind kind = field(mantissa, 0, fractionBits).signum() == 0 ? Kind.INFINITE : Kind.NAN;
            return new ExactNumber(kind, negative, BigInteger.ZERO, 0);
        }
        BigInteger magnitude = real.impliedBit() && stored != 0 ? mantissa.setBit(fractionBits) : mantissa;
        return new ExactNumber(Kind.FINITE, negative, magnitude, Math.max(stored, 1) - real.bias() - fractionBits);
    }

    public static BigInteger readInteger(IntegerType type, MemorySegment segment, long at) {
        BigInteger value = field(load(segment, at, type.size(), type.order()), type.bitOffset(), type.precision());
        boolean negative = type.signed() && value.testBit(type.precision() - 1);
        return negative ? value.subtract(BigInteger.ONE.shiftLeft(type.precision())) : value;
    }

    /** Stores this as an integer or a float, or returns false if it does not fit. */
    public boolean write(Datatype type, boolean saturate, MemorySegment segment, long at) {
        return type instanceof IntegerType integer
                ? writeInteger(integer, saturate, segment, at)
                : writeFloat((FloatType) type, saturate, segment, at);
    }

    private boolean writeInteger(IntegerType type, boolean saturate, MemorySegment segment, long at) {
        BigInteger limit = BigInteger.ONE.shiftLeft(type.precision() - (type.signed() ? 1 : 0));
        BigInteger min = type.signed() ? limit.negate() : BigInteger.ZERO;
        boolean zero = magnitude.signum() == 0;
        boolean huge = kind == Kind.INFINITE || (!zero && magnitude.bitLength() + exponent > type.precision());
        BigInteger whole = huge ? limit.shiftLeft(1) : unitsOf(0);
        BigInteger value = negative ? whole.negate() : whole;
        BigInteger clamped = value.max(min).min(limit.subtract(BigInteger.ONE));
        boolean integral = kind == Kind.FINITE && (zero || magnitude.getLowestSetBit() + exponent >= 0);
        if (!saturate && !(integral && clamped.equals(value))) {
            return false;
        }
        store(field(clamped, 0, type.precision()).shiftLeft(type.bitOffset()), segment, at, type.size(), type.order());
        return true;
    }

    private boolean writeFloat(FloatType type, boolean saturate, MemorySegment segment, long at) {
        int fractionBits = fractionBits(type);
        long stored = topExponent(type);
        BigInteger significand = BigInteger.ONE.shiftLeft(fractionBits);
        if (kind == Kind.NAN) {
            if (fractionBits == 0) {
                return false;
            }
            significand = significand.setBit(fractionBits - 1);
        } else if (kind == Kind.FINITE) {
            stored = Math.max(1, magnitude.bitLength() - 1 + exponent + type.bias());
            significand = unitsOf(stored - type.bias() - fractionBits);
            if (significand.bitLength() > fractionBits + 1) {
                significand = significand.shiftRight(1);
                stored++;
            } else if (significand.bitLength() <= fractionBits) {
                stored = 0;
            }
            if (stored >= topExponent(type)) {
                if (!saturate) {
                    return false;
                }
                stored = topExponent(type) - 1;
                significand = ones(stored == 0 ? fractionBits : fractionBits + 1);
            }
        }
        BigInteger bits = field(significand, 0, type.mantissaBits())
                .shiftLeft(type.mantissaPosition())
                .or(BigInteger.valueOf(stored).shiftLeft(type.exponentPosition()));
        store(negative ? bits.setBit(type.signPosition()) : bits, segment, at, type.size(), type.order());
        return true;
    }

    /** Returns the magnitude as a multiple of 2 to the {@code unit}, rounded half to even. */
    private BigInteger unitsOf(long unit) {
        long dropped = unit - exponent;
        if (magnitude.signum() == 0 || dropped > magnitude.bitLength()) {
            return BigInteger.ZERO;
        }
        int shift = Math.toIntExact(dropped);
        BigInteger kept = magnitude.shiftRight(shift);
        boolean up = shift > 0
                && magnitude.testBit(shift - 1)
                && (kept.testBit(0) || magnitude.getLowestSetBit() < shift - 1);
        return up ? kept.add(BigInteger.ONE) : kept;
    }

    static int fractionBits(FloatType type) {
        return type.mantissaBits() - (type.impliedBit() ? 0 : 1);
    }

    /** Returns the stored exponent of infinity and NaN. */
    static long topExponent(FloatType type) {
        return (1L << type.exponentBits()) - 1;
    }

    /** Tells whether {@code wide} has every value of {@code narrow}. */
    public static boolean holds(FloatType wide, FloatType narrow) {
        return fractionBits(wide) >= fractionBits(narrow)
                && topExponent(wide) - wide.bias() >= topExponent(narrow) - narrow.bias()
                && wide.bias() + fractionBits(wide) >= narrow.bias() + fractionBits(narrow);
    }

    private static BigInteger ones(int count) {
        return BigInteger.ONE.shiftLeft(count).subtract(BigInteger.ONE);
    }

    private static BigInteger field(BigInteger bits, int position, int width) {
        return bits.shiftRight(position).and(ones(width));
    }

    private static BigInteger load(MemorySegment segment, long at, long size, ByteOrder order) {
        byte[] bytes = new byte[Math.toIntExact(size)];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = segment.get(JAVA_BYTE, at + (order == BIG_ENDIAN ? i : size - 1 - i));
        }
        return new BigInteger(1, bytes);
    }

    private static void store(BigInteger bits, MemorySegment segment, long at, long size, ByteOrder order) {
        byte[] bytes = bits.toByteArray();
        for (long i = 0; i < size; i++) {
            byte value = i < bytes.length ? bytes[bytes.length - 1 - (int) i] : 0;
            segment.set(JAVA_BYTE, at + (order == BIG_ENDIAN ? size - 1 - i : i), value);
        }
    }

    @Override
    public String toString() {
        String sign = negative ? "-" : "";
        if (kind == Kind.FINITE && exponent == 0) {
            return sign + magnitude;
        }
        double[] nearest = new double[1];
        return write(FLOAT64, false, MemorySegment.ofArray(nearest), 0)
                ? Double.toString(nearest[0])
                : sign + magnitude + " * 2^" + exponent;
    }
}
