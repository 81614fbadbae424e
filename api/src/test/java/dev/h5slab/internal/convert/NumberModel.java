package dev.h5slab.internal.convert;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.math.BigInteger.ONE;
import static java.math.BigInteger.ZERO;
import static java.math.RoundingMode.HALF_EVEN;
import static java.nio.ByteOrder.BIG_ENDIAN;

import dev.h5slab.type.Datatype;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.IntegerType;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;
import java.util.Random;

/** What the bits of a number mean, in decimal arithmetic that shares no code with the converter. */
final class NumberModel {
    /** Infinities, NaN and the negative zero are given by {@code special}, and then only that zero has a decimal. */
    record Value(BigDecimal decimal, double special) {
        boolean negative() {
            return decimal != null && decimal.signum() != 0 ? decimal.signum() < 0 : Double.compare(special, 0.0) < 0;
        }
    }

    private static final Map<Long, BigDecimal> POWERS = new HashMap<>();

    private NumberModel() {}

    static BigInteger load(Datatype type, MemorySegment segment, long at) {
        BigInteger bits = ZERO;
        for (int i = 0; i < type.size(); i++) {
            bits = bits.or(BigInteger.valueOf(segment.get(JAVA_BYTE, at + place(type, i)) & 0xFF)
                    .shiftLeft(8 * i));
        }
        return bits;
    }

    static void store(Datatype type, MemorySegment segment, long at, BigInteger bits) {
        for (int i = 0; i < type.size(); i++) {
            segment.set(JAVA_BYTE, at + place(type, i), bits.shiftRight(8 * i).byteValue());
        }
    }

    private static long place(Datatype type, int significance) {
        var order = type instanceof IntegerType integer ? integer.order() : ((FloatType) type).order();
        return order == BIG_ENDIAN ? type.size() - 1 - significance : significance;
    }

    static Value decode(Datatype type, BigInteger bits) {
        if (type instanceof IntegerType integer) {
            BigInteger value = field(bits, integer.bitOffset(), integer.precision());
            boolean negative = value.compareTo(max(integer)) > 0;
            return new Value(new BigDecimal(negative ? value.subtract(ONE.shiftLeft(integer.precision())) : value), 0);
        }
        FloatType real = (FloatType) type;
        int sign = bits.testBit(real.signPosition()) ? -1 : 1;
        long exponent =
                field(bits, real.exponentPosition(), real.exponentBits()).longValue();
        BigInteger fraction = field(bits, real.mantissaPosition(), fractionBits(real));
        if (exponent == topExponent(real)) {
            return new Value(null, fraction.signum() == 0 ? sign * Double.POSITIVE_INFINITY : Double.NaN);
        }
        BigInteger significand = exponent == 0 ? fraction : fraction.setBit(fractionBits(real));
        BigDecimal size =
                new BigDecimal(significand).multiply(power(Math.max(1, exponent) - real.bias() - fractionBits(real)));
        return new Value(sign < 0 ? size.negate() : size, sign * 0.0);
    }

    /** Returns the bits of a value in a type, or null if it does not fit. */
    static BigInteger encode(Datatype type, Value value, boolean saturate) {
        return type instanceof IntegerType integer
                ? encodeInteger(integer, value, saturate)
                : encodeFloat((FloatType) type, value, saturate);
    }

    private static BigInteger encodeInteger(IntegerType type, Value value, boolean saturate) {
        BigInteger min = type.signed() ? max(type).not() : ZERO;
        BigInteger nearest;
        if (value.decimal() != null) {
            nearest = value.decimal()
                    .setScale(0, HALF_EVEN)
                    .toBigInteger()
                    .max(min)
                    .min(max(type));
        } else {
            nearest = Double.isNaN(value.special()) ? ZERO : value.negative() ? min : max(type);
        }
        boolean kept = value.decimal() != null && value.decimal().compareTo(new BigDecimal(nearest)) == 0;
        return kept || saturate ? field(nearest, 0, type.precision()).shiftLeft(type.bitOffset()) : null;
    }

    private static BigInteger encodeFloat(FloatType type, Value value, boolean saturate) {
        int width = fractionBits(type);
        BigInteger infinity = BigInteger.valueOf(topExponent(type)).shiftLeft(width);
        if (value.decimal() == null) {
            return pack(type, value.negative(), Double.isNaN(value.special()) ? infinity.setBit(width - 1) : infinity);
        }
        BigDecimal size = value.decimal().abs();
        BigInteger rank = ZERO;
        if (size.signum() != 0) {
            long power = (long) Math.floor((size.precision() - size.scale() - 1) * Math.log(10) / Math.log(2)) - 1;
            power = Math.max(power, 1 - type.bias());
            while (power(power + 1).compareTo(size) <= 0) {
                power++;
            }
            BigInteger units =
                    size.multiply(power(width - power)).setScale(0, HALF_EVEN).toBigInteger();
            rank = BigInteger.valueOf(power + type.bias() - 1).shiftLeft(width).add(units);
        }
        return rank.compareTo(infinity) < 0 || saturate
                ? pack(type, value.negative(), rank.min(infinity.subtract(ONE)))
                : null;
    }

    /** A float's rank is its place among the type's magnitudes: the exponent, and then the fraction. */
    private static BigInteger pack(FloatType type, boolean negative, BigInteger rank) {
        int width = fractionBits(type);
        BigInteger exponent = rank.shiftRight(width);
        BigInteger mantissa = field(rank, 0, width);
        if (!type.impliedBit() && exponent.signum() != 0) {
            mantissa = mantissa.setBit(width);
        }
        BigInteger bits = exponent.shiftLeft(type.exponentPosition()).or(mantissa.shiftLeft(type.mantissaPosition()));
        return negative ? bits.setBit(type.signPosition()) : bits;
    }

    /** Returns bits that are often at an edge of their own type or of {@code other}, or at a tie of its rounding. */
    static BigInteger sample(Datatype type, Datatype other, Random random) {
        if (random.nextInt(8) == 0) {
            double[] specials = {Double.NaN, Double.POSITIVE_INFINITY, Double.NEGATIVE_INFINITY, -0.0, 0.0};
            double special = specials[random.nextInt(specials.length)];
            return encode(type, new Value(special == 0 ? BigDecimal.ZERO : null, special), true);
        }
        BigDecimal size = random.nextBoolean() ? landmark(other, random) : landmark(type, random);
        BigInteger bits = encode(type, new Value(random.nextInt(3) == 0 ? size.negate() : size, 0), true);
        if (type instanceof IntegerType integer) {
            // The bits around the value are noise, which must be ignored.
            BigInteger used = ONE.shiftLeft(integer.precision()).subtract(ONE).shiftLeft(integer.bitOffset());
            BigInteger nudge = BigInteger.valueOf(random.nextInt(3) - 1).shiftLeft(integer.bitOffset());
            return bits.add(nudge).and(used).or(new BigInteger(8 * (int) type.size(), random).andNot(used));
        }
        FloatType real = (FloatType) type;
        boolean hugeNeighbour = real.exponentBits() > 11 && size.signum() == 0;
        return random.nextInt(3) == 0 && !hugeNeighbour ? bits.flipBit(real.mantissaPosition()) : bits;
    }

    private static BigDecimal landmark(Datatype type, Random random) {
        if (type instanceof IntegerType integer) {
            int bits = random.nextInt(integer.precision() + 1);
            return switch (random.nextInt(4)) {
                case 0 -> new BigDecimal(max(integer).add(BigInteger.valueOf(random.nextInt(2))));
                case 1 -> power(bits);
                case 2 -> new BigDecimal(new BigInteger(bits, random)).add(power(-1));
                default -> new BigDecimal(new BigInteger(bits, random));
            };
        }
        FloatType real = (FloatType) type;
        int width = fractionBits(real);
        // Decimals of 2^16383 would take too long, and 2^1030 is past a double as well.
        long top = Math.min(1030, topExponent(real) - 1 - real.bias());
        long bottom = Math.max(-1080, 1 - real.bias());
        // In units of half a step, so that every second value is a tie.
        BigInteger halves = new BigInteger(width + 1, random);
        return switch (random.nextInt(6)) {
            case 0 ->
                power(width + 2)
                        .subtract(BigDecimal.valueOf(1 + random.nextInt(3)))
                        .multiply(power(top - width - 1));
            case 1 -> new BigDecimal(halves.shiftRight(random.nextInt(width + 1))).multiply(power(bottom - width - 1));
            default ->
                new BigDecimal(halves.setBit(width + 1))
                        .multiply(power(random.nextLong(Math.max(bottom, -8), Math.min(top, 65) + 1) - width - 1));
        };
    }

    private static BigInteger max(IntegerType type) {
        return ONE.shiftLeft(type.precision() - (type.signed() ? 1 : 0)).subtract(ONE);
    }

    private static int fractionBits(FloatType type) {
        return type.impliedBit() ? type.mantissaBits() : type.mantissaBits() - 1;
    }

    private static long topExponent(FloatType type) {
        return (1L << type.exponentBits()) - 1;
    }

    private static BigInteger field(BigInteger bits, int position, int width) {
        return bits.shiftRight(position).mod(ONE.shiftLeft(width));
    }

    private static BigDecimal power(long exponent) {
        return POWERS.computeIfAbsent(exponent, n -> new BigDecimal(n < 0 ? "0.5" : "2").pow((int) Math.abs(n)));
    }
}
