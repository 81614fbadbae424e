package dev.h5slab.internal.convert;

import static dev.h5slab.type.Datatype.FLOAT16;
import static dev.h5slab.type.Datatype.FLOAT32;
import static dev.h5slab.type.Datatype.FLOAT64;
import static dev.h5slab.type.Datatype.INT16;
import static dev.h5slab.type.Datatype.INT32;
import static dev.h5slab.type.Datatype.INT64;
import static dev.h5slab.type.Datatype.INT8;
import static dev.h5slab.type.Datatype.STRING;
import static dev.h5slab.type.Datatype.UINT16;
import static dev.h5slab.type.Datatype.UINT8;
import static dev.h5slab.type.Datatype.array;
import static dev.h5slab.type.Datatype.ascii;
import static dev.h5slab.type.Datatype.complex;
import static dev.h5slab.type.Datatype.compound;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.h5slab.internal.convert.loop.LoopSpecializer;
import dev.h5slab.space.Shape;
import dev.h5slab.type.ArrayType;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.IntegerType;
import dev.h5slab.type.OpaqueType;
import dev.h5slab.type.Overflow;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class StridedConversionTest {
    private static final List<Datatype> NUMBERS = List.of(
            INT8,
            UINT16,
            INT32.withOrder(BIG_ENDIAN),
            INT64,
            IntegerType.of(3, false),
            FLOAT16,
            FLOAT32,
            FLOAT64.withOrder(BIG_ENDIAN));

    /** An array whose axes lie in memory in any order and direction, with gaps, in a segment of random bytes. */
    private record Placed(MemorySegment segment, long origin, long[] strides) {
        static Placed of(long[] lengths, long elementSize, Random random) {
            var order = new ArrayList<>(
                    IntStream.range(0, lengths.length).boxed().toList().reversed());
            if (random.nextInt(3) == 0) {
                Collections.shuffle(order, random);
            }
            long[] strides = new long[lengths.length];
            long origin = 3;
            long span = elementSize;
            for (int axis : order) {
                span += random.nextInt(4) == 0 ? random.nextInt(9) : 0;
                strides[axis] = random.nextInt(6) == 0 ? -span : span;
                origin += strides[axis] < 0 ? span * Math.max(0, lengths[axis] - 1) : 0;
                span *= Math.max(1, lengths[axis]);
            }
            byte[] bytes = new byte[(int) span + 6];
            random.nextBytes(bytes);
            return new Placed(MemorySegment.ofArray(bytes), origin, strides);
        }

        long offset(long index, long[] lengths) {
            long offset = origin;
            long rest = index;
            for (int axis = lengths.length - 1; axis >= 0; axis--) {
                offset += rest % lengths[axis] * strides[axis];
                rest /= lengths[axis];
            }
            return offset;
        }
    }

    @Test
    void anyArrangementOfAxesCopiesItsElementsAndNothingElse() {
        var random = new Random(5);
        for (int round = 0; round < 600; round++) {
            long[] lengths = round % 20 == 0
                    ? random.longs(2, 60, 300).toArray()
                    : random.longs(random.nextInt(5), 0, 7).toArray();
            int size = round % 20 == 0 ? 2 : 1 + random.nextInt(round % 3 == 0 ? 80 : 9);
            Placed src = Placed.of(lengths, size, random);
            Placed dst = Placed.of(lengths, size, random);
            MemorySegment expected = MemorySegment.ofArray(dst.segment().toArray(JAVA_BYTE));
            for (long i = 0; i < Shape.of(lengths).elementCount(); i++) {
                MemorySegment.copy(src.segment(), src.offset(i, lengths), expected, dst.offset(i, lengths), size);
            }
            var type = new OpaqueType(size, "");
            copy(Conversion.reading(type, type, Overflow.THROW), src, dst, lengths);
            assertThat(dst.segment().mismatch(expected)).as("round %d", round).isEqualTo(-1);
        }
    }

    private static void copy(Conversion conversion, Placed src, Placed dst, long[] lengths) {
        conversion.copy(
                src.segment(), src.origin(), src.strides(), dst.segment(), dst.origin(), dst.strides(), lengths);
    }

    @Test
    void nestedMembersMeetByNameAndTheGapsStayUntouched() {
        var random = new Random(6);
        for (int round = 0; round < 400; round++) {
            Datatype from = randomType(random, 0);
            Datatype to = relative(from, random);
            long[] lengths = round % 40 == 0
                    ? new long[] {700}
                    : random.longs(random.nextInt(3), 1, 5).toArray();
            Placed src = Placed.of(lengths, from.size(), random);
            Placed dst = Placed.of(lengths, to.size(), random);
            MemorySegment expected = MemorySegment.ofArray(dst.segment().toArray(JAVA_BYTE));
            for (long i = 0; i < Shape.of(lengths).elementCount(); i++) {
                plant(from, src.segment(), src.offset(i, lengths), to, expected, dst.offset(i, lengths), random);
            }
            copy(Conversion.reading(from, to, Overflow.THROW), src, dst, lengths);
            assertThat(dst.segment().mismatch(expected))
                    .as("%s to %s", from, to)
                    .isEqualTo(-1);
        }
    }

    private static Datatype randomType(Random random, int depth) {
        int kind = depth == 0 ? random.nextInt(3) : depth < 3 ? random.nextInt(10) : 9;
        if (kind == 0) {
            return array(randomType(random, depth + 1), 2 + random.nextInt(3));
        }
        if (kind > 2) {
            return NUMBERS.get(random.nextInt(NUMBERS.size()));
        }
        CompoundType compound = compound();
        for (int i = random.nextInt(5); i >= 0; i--) {
            compound = compound.add("m" + i, randomType(random, depth + 1));
        }
        return random.nextBoolean() ? compound : compound.toNative();
    }

    /** Returns a type with some of the same members, in any order, with gaps and other numbers. */
    private static Datatype relative(Datatype type, Random random) {
        if (type instanceof ArrayType array) {
            return new ArrayType(relative(array.element(), random), array.shape());
        }
        if (!(type instanceof CompoundType compound)) {
            return random.nextBoolean() ? type : NUMBERS.get(random.nextInt(NUMBERS.size()));
        }
        var members = new ArrayList<>(compound.members());
        if (random.nextBoolean()) {
            Collections.shuffle(members, random);
        }
        CompoundType result = compound();
        for (CompoundType.Member member : members.subList(random.nextInt(2) % members.size(), members.size())) {
            result = result.add(member.name(), relative(member.type(), random));
            result = new CompoundType(result.size() + random.nextInt(4) / 3, result.members());
        }
        return result;
    }

    /** Stores the same small numbers in each member of the target and in its namesake. */
    private static void plant(
            Datatype from, MemorySegment src, long srcAt, Datatype to, MemorySegment dst, long dstAt, Random random) {
        if (to instanceof CompoundType compound) {
            for (CompoundType.Member member : compound.members()) {
                CompoundType.Member source = ((CompoundType) from).member(member.name());
                plant(source.type(), src, srcAt + source.offset(), member.type(), dst, dstAt + member.offset(), random);
            }
        } else if (to instanceof ArrayType array) {
            Datatype source = ((ArrayType) from).element();
            for (long i = 0; i < array.shape().elementCount(); i++) {
                plant(
                        source,
                        src,
                        srcAt + i * source.size(),
                        array.element(),
                        dst,
                        dstAt + i * array.element().size(),
                        random);
            }
        } else {
            var value = new NumberModel.Value(BigDecimal.valueOf(random.nextInt(128)), 0);
            NumberModel.store(from, src, srcAt, NumberModel.encode(from, value, false));
            NumberModel.store(to, dst, dstAt, NumberModel.encode(to, value, false));
        }
    }

    @Test
    void theMisfitThatIsNamedIsTheFirstInRowMajorOrder() {
        var random = new Random(7);
        Conversion conversion = Conversion.reading(INT16, UINT8, Overflow.THROW);
        for (int round = 0; round < 200; round++) {
            long[] lengths = round % 20 == 0
                    ? new long[] {3, 2500}
                    : random.longs(1 + random.nextInt(3), 1, 9).toArray();
            Placed src = Placed.of(lengths, 2, random);
            src.segment().fill((byte) 0);
            long[] bad = random.longs(3, 0, Shape.of(lengths).elementCount())
                    .sorted()
                    .toArray();
            for (long index : bad) {
                src.segment().set(JAVA_SHORT_UNALIGNED, src.offset(index, lengths), (short) 256);
            }
            Placed dst = Placed.of(lengths, 1, random);
            assertThat(catchThrowableOfType(MisfitException.class, () -> copy(conversion, src, dst, lengths))
                            .index())
                    .isEqualTo(bad[0]);
        }
    }

    @Test
    void aLoopThatGetsAClassOfItsOwnGivesTheSameValues() {
        int count = (int) LoopSpecializer.WORTH_A_CLASS + 5000;
        CompoundType packed =
                compound().add("price", FLOAT32).add("label", ascii(1)).add("amount", INT64.withOrder(BIG_ENDIAN));
        CompoundType struct = compound()
                .add("price", FLOAT32)
                .add("label", ascii(2))
                .add("amount", INT32)
                .toNative();
        ByteBuffer rows = ByteBuffer.allocate(13 * count);
        ByteBuffer expected = ByteBuffer.allocate(12 * count).order(ByteOrder.nativeOrder());
        for (int i = 0; i < count; i++) {
            rows.order(ByteOrder.nativeOrder())
                    .putFloat(i / 4f)
                    .put((byte) i)
                    .order(BIG_ENDIAN)
                    .putLong(-i);
            expected.putFloat(i / 4f)
                    .put((byte) i)
                    .put((byte) 0)
                    .putShort((short) -1)
                    .putInt(-i);
        }
        MemorySegment src = MemorySegment.ofArray(rows.array());
        Conversion conversion = Conversion.reading(packed, struct, Overflow.THROW);
        try (Arena arena = Arena.ofConfined()) {
            for (MemorySegment dst : List.of(arena.allocate(12L * count), MemorySegment.ofArray(new int[3 * count]))) {
                conversion.copy(src, 0, 13, dst.fill((byte) -1), 0, 12, count);
                assertThat(dst.mismatch(MemorySegment.ofArray(expected.array())))
                        .isEqualTo(-1);
            }
            rows.putLong(13 * 77 + 5, 1L << 31);
            assertThatThrownBy(() -> conversion.copy(src, 0, 13, arena.allocate(12L * count), 0, 12, count))
                    .hasMessageStartingWith("The value 2147483648 at index 77 in the member amount does not fit int32");
            assertThatThrownBy(() -> conversion.copy(src, 0, 13, arena.allocate(12 * 50 - 1), 0, 12, 50))
                    .isInstanceOf(IndexOutOfBoundsException.class);
        }
    }

    @Test
    void aWriteMayLeaveMembersOutAndAReadMayNotAskForMore() {
        CompoundType both = compound().add("a", INT32).add("b", INT32);
        CompoundType one = compound().add("b", INT8);
        int[] stored = {7, 8};
        Conversion update = Conversion.writing(one, both, Overflow.THROW);
        update.copy(MemorySegment.ofArray(new byte[] {-3}), 0, 1, MemorySegment.ofArray(stored), 0, 8, 1);
        assertThat(stored).containsExactly(7, -3);
        assertThat(List.of(update.setsEveryMember(), update.mayFail(), update.isIdentity()))
                .containsOnly(false);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Conversion.reading(one, both, Overflow.THROW))
                .withMessage("There is no member \"a\"; the members are [b]");
    }

    @Test
    void aTypeWithGapsIsNotCopiedWhole() {
        CompoundType packed = compound().add("a", INT8).add("b", INT32);
        assertThat(Conversion.reading(packed, packed, Overflow.THROW).isIdentity())
                .isTrue();
        assertThat(Conversion.reading(packed.toNative(), packed.toNative(), Overflow.THROW)
                        .isIdentity())
                .isFalse();
    }

    @Test
    void unrelatedTypesAreRefused() {
        List<Datatype> types = List.of(
                FLOAT32, ascii(4), array(INT16, 2), array(INT16, 3), complex(FLOAT16), new OpaqueType(4, ""), STRING);
        for (Datatype from : types) {
            for (Datatype to : types) {
                if (!from.equals(to) || !from.isViewable()) {
                    assertThatIllegalArgumentException().isThrownBy(() -> Conversion.reading(from, to, Overflow.THROW));
                }
            }
        }
    }
}
