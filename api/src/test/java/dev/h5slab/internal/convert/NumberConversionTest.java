package dev.h5slab.internal.convert;

import static dev.h5slab.type.Datatype.BFLOAT16;
import static dev.h5slab.type.Datatype.FLOAT16;
import static dev.h5slab.type.Datatype.FLOAT32;
import static dev.h5slab.type.Datatype.FLOAT64;
import static dev.h5slab.type.Datatype.INT16;
import static dev.h5slab.type.Datatype.INT32;
import static dev.h5slab.type.Datatype.INT64;
import static dev.h5slab.type.Datatype.INT8;
import static dev.h5slab.type.Datatype.UINT16;
import static dev.h5slab.type.Datatype.UINT32;
import static dev.h5slab.type.Datatype.UINT64;
import static dev.h5slab.type.Datatype.UINT8;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;
import static org.assertj.core.api.Assertions.fail;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.IntegerType;
import dev.h5slab.type.Overflow;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class NumberConversionTest {
    private static final byte GUARD = (byte) 0xA5;
    private static final int SAMPLES = 40;

    private static List<Datatype> types() {
        var types = new ArrayList<Datatype>(List.of(INT8, INT16, INT32, INT64, UINT8, UINT16, UINT32, UINT64));
        types.addAll(List.of(FLOAT16, BFLOAT16, FLOAT32, FLOAT64));
        Stream.of(INT16, UINT32, INT64, UINT64).forEach(type -> types.add(type.withOrder(BIG_ENDIAN)));
        Stream.of(FLOAT16, FLOAT32, FLOAT64).forEach(type -> types.add(type.withOrder(BIG_ENDIAN)));
        types.addAll(List.of(
                IntegerType.of(3, true),
                IntegerType.of(3, false).withOrder(BIG_ENDIAN),
                IntegerType.of(5, false),
                IntegerType.of(6, true).withOrder(BIG_ENDIAN),
                IntegerType.of(7, true),
                IntegerType.of(16, true).withOrder(BIG_ENDIAN),
                IntegerType.of(9, false),
                INT8.withPrecision(1),
                UINT16.withPrecision(12),
                new IntegerType(4, true, BIG_ENDIAN, 17, 5),
                new IntegerType(8, false, LITTLE_ENDIAN, 63, 1),
                FloatType.of(4, 3),
                FloatType.of(15, 112).withOrder(BIG_ENDIAN),
                new FloatType(16, LITTLE_ENDIAN, 79, 64, 15, 0, 64, 16383, false),
                new FloatType(4, BIG_ENDIAN, 2, 3, 6, 10, 13, 20, true)));
        return types;
    }

    @ParameterizedTest
    @MethodSource("types")
    void everyNumberConvertsToEveryOtherAsTheModelSays(Datatype from) {
        var random = new Random(from.toString().hashCode());
        for (Datatype to : types()) {
            if (!to.equals(from)) {
                List<BigInteger> samples = Stream.generate(() -> NumberModel.sample(from, to, random))
                        .limit(SAMPLES)
                        .toList();
                compare(from, to, samples, Overflow.THROW);
                compare(from, to, samples, Overflow.SATURATE);
            }
        }
    }

    private static void compare(Datatype from, Datatype to, List<BigInteger> samples, Overflow overflow) {
        Conversion conversion = Conversion.reading(from, to, overflow);
        long srcStride = from.size() + 1;
        MemorySegment src = MemorySegment.ofArray(new byte[(int) srcStride * SAMPLES]);
        MemorySegment dst = MemorySegment.ofArray(new byte[(int) to.size() + 2]);
        int firstMisfit = -1;
        for (int i = 0; i < SAMPLES; i++) {
            long at = i * srcStride;
            NumberModel.store(from, src, at, samples.get(i));
            NumberModel.Value value = NumberModel.decode(from, samples.get(i));
            BigInteger expected = NumberModel.encode(to, value, overflow == Overflow.SATURATE);
            BigInteger actual = null;
            dst.fill(GUARD);
            try {
                conversion.copy(src, at, 0, dst, 1, 0, 1);
                actual = NumberModel.load(to, dst, 1);
            } catch (MisfitException misfit) {
                firstMisfit = firstMisfit < 0 ? i : firstMisfit;
            }
            boolean bothNan = actual != null
                    && Double.isNaN(value.special())
                    && Double.isNaN(NumberModel.decode(to, actual).special());
            if (!bothNan && !Objects.equals(actual, expected)) {
                fail("%s to %s, %s: the bits %x gave %x, not %x", from, to, overflow, samples.get(i), actual, expected);
            }
            if (dst.get(JAVA_BYTE, 0) != GUARD || dst.get(JAVA_BYTE, to.size() + 1) != GUARD) {
                fail("%s to %s wrote outside the target", from, to);
            }
        }
        if (firstMisfit >= 0) {
            assertThat(conversion.mayFail()).isTrue();
            MisfitException misfit = catchThrowableOfType(
                    MisfitException.class,
                    () -> conversion.check(src, 0, new long[] {srcStride}, new long[] {SAMPLES}));
            assertThat(misfit.index()).isEqualTo(firstMisfit);
        }
    }

    @ParameterizedTest
    @MethodSource("types")
    void aReaderGivesTheNearestDoubleAndTheExactLong(Datatype type) {
        var random = new Random(1);
        NumberReader reader = NumberReader.of(type);
        try (Arena arena = Arena.ofConfined()) {
            for (MemorySegment segment : List.of(arena.allocate(17), MemorySegment.ofArray(new int[5]))) {
                for (int i = 0; i < SAMPLES; i++) {
                    BigInteger bits = NumberModel.sample(type, i % 2 == 0 ? INT64 : FLOAT64, random);
                    NumberModel.store(type, segment, 1, bits);
                    NumberModel.Value value = NumberModel.decode(type, bits);
                    BigInteger whole = NumberModel.encode(INT64, value, false);
                    BigInteger real = NumberModel.encode(FLOAT64, value, false);
                    assertThat(orNull(() -> reader.getLong(segment, 1)))
                            .isEqualTo(whole == null ? null : whole.longValue());
                    assertThat(orNull(() -> reader.getDouble(segment, 1)))
                            .isEqualTo(real == null ? null : Double.longBitsToDouble(real.longValue()));
                }
            }
        }
    }

    private static Object orNull(Supplier<Object> getter) {
        try {
            return getter.get();
        } catch (Hdf5Exception misfit) {
            assertThat(misfit.kind()).isEqualTo(Hdf5Exception.Kind.CONVERSION);
            return null;
        }
    }

    @ParameterizedTest
    @MethodSource("types")
    void aJavaNumberIsStoredAsTheModelSaysOrNotAtAll(Datatype type) {
        var random = new Random(2);
        MemorySegment segment = MemorySegment.ofArray(new byte[16]);
        for (int i = 0; i < 2 * SAMPLES; i++) {
            Datatype source = i % 2 == 0 ? INT64 : FLOAT64;
            BigInteger bits = NumberModel.sample(source, type, random);
            NumberModel.Value value = NumberModel.decode(source, bits);
            var numbers = new ArrayList<Object>();
            numbers.add(i % 2 == 0 ? (Object) bits.longValue() : (Object) Double.longBitsToDouble(bits.longValue()));
            if (value.decimal() != null && value.decimal().signum() != 0) {
                numbers.add(value.decimal());
            }
            for (Object number : Double.isNaN(value.special()) ? List.of() : numbers) {
                segment.fill((byte) 0);
                Object stored = orNull(() -> {
                    Scalars.set(type, segment, 0, number);
                    return NumberModel.load(type, segment, 0);
                });
                assertThat(stored).as("%s", number).isEqualTo(NumberModel.encode(type, value, false));
                assertThat(stored != null || NumberModel.load(type, segment, 0).signum() == 0)
                        .isTrue();
            }
        }
    }

    @Test
    void aNarrowFloatIsRoundedOnceAndNotByWayOfAWiderOne() {
        short[] bits = new short[1];
        View.of(new double[] {1 + 0x1p-11 + 0x1p-50}).copyTo(View.of(bits).as(FLOAT16));
        assertThat(bits).containsExactly(0x3C01);
        View.of(new double[] {0x1p-134 + 0x1p-180}).copyTo(View.of(bits).as(BFLOAT16));
        assertThat(bits).containsExactly(1);
        float[] single = new float[1];
        View.of(new long[] {(1L << 60) + (1L << 36) + 1}).copyTo(View.of(single));
        assertThat(single).containsExactly(0x1.000002p60f);
    }

    @Test
    void saturationClampsRoundsHalfToEvenAndTurnsNanIntoZero() {
        byte[] bytes = new byte[6];
        View.of(new double[] {0.5, 1.5, -3, 300, Double.NaN, Double.POSITIVE_INFINITY})
                .copyTo(View.of(bytes).as(UINT8), Overflow.SATURATE);
        assertThat(bytes).containsExactly(0, 2, 0, -1, 0, -1);
    }
}
