package dev.h5slab.type;

import static dev.h5slab.type.Datatype.BFLOAT16;
import static dev.h5slab.type.Datatype.BOOL;
import static dev.h5slab.type.Datatype.FLOAT16;
import static dev.h5slab.type.Datatype.FLOAT32;
import static dev.h5slab.type.Datatype.FLOAT64;
import static dev.h5slab.type.Datatype.INT16;
import static dev.h5slab.type.Datatype.INT32;
import static dev.h5slab.type.Datatype.INT64;
import static dev.h5slab.type.Datatype.INT8;
import static dev.h5slab.type.Datatype.STRING;
import static dev.h5slab.type.Datatype.UINT16;
import static dev.h5slab.type.Datatype.UINT32;
import static dev.h5slab.type.Datatype.UINT64;
import static dev.h5slab.type.Datatype.UINT8;
import static dev.h5slab.type.Datatype.array;
import static dev.h5slab.type.Datatype.ascii;
import static dev.h5slab.type.Datatype.compound;
import static dev.h5slab.type.Datatype.sequence;
import static dev.h5slab.type.Datatype.utf8;
import static java.lang.foreign.MemoryLayout.paddingLayout;
import static java.lang.foreign.MemoryLayout.sequenceLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.MemoryLayout.unionLayout;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_CHAR;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.h5slab.type.FixedStringType.Padding;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class DatatypeTest {
    private static final StructLayout TRADE = structLayout(
            JAVA_FLOAT.withName("price"),
            sequenceLayout(2, JAVA_BYTE).withName("label"),
            paddingLayout(2),
            JAVA_LONG.withOrder(BIG_ENDIAN).withName("amount"));

    @Test
    void aStructKeepsItsOffsetsAndByteOrders() {
        assertThat(Datatype.of(TRADE))
                .isEqualTo(new CompoundType(
                        16,
                        List.of(
                                new CompoundType.Member("price", 0, FLOAT32),
                                new CompoundType.Member("label", 4, array(INT8, 2)),
                                new CompoundType.Member("amount", 8, INT64.withOrder(BIG_ENDIAN)))));
        assertThat(Datatype.of(TRADE).layout()).isEqualTo(TRADE);
        assertThat(Datatype.of(sequenceLayout(2, sequenceLayout(3, JAVA_CHAR)))).isEqualTo(array(UINT16, 2, 3));
        assertThat(Datatype.of(JAVA_BOOLEAN)).isEqualTo(BOOL);
    }

    @Test
    void theStoredTypeSaysWhatALayoutCannot() {
        CompoundType stored = compound().add("amount", UINT64).add("label", ascii(1).withPadding(Padding.SPACE_PADDED));
        assertThat(Datatype.of(TRADE, stored))
                .isEqualTo(Datatype.of(TRADE).with("label", ascii(2)).with("amount", UINT64.withOrder(BIG_ENDIAN)));
        assertThat(Datatype.of(JAVA_SHORT, FLOAT16.withOrder(BIG_ENDIAN))).isEqualTo(FLOAT16);
        assertThat(Datatype.of(JAVA_INT, UINT16)).isEqualTo(INT32);
        assertThat(Datatype.of(JAVA_INT, FLOAT32)).isEqualTo(INT32);
    }

    @Test
    void anyViewableTypeComesBackFromItsLayout() {
        var random = new Random(9);
        for (int round = 0; round < 500; round++) {
            Datatype type = randomType(random, 3);
            MemoryLayout layout = type.layout();
            assertThat(layout.byteSize()).isEqualTo(type.size());
            assertThat(sequenceLayout(2, layout).byteSize()).isEqualTo(2 * type.size());
            assertThat(Datatype.of(layout, type)).isEqualTo(type);
        }
    }

    private static Datatype randomType(Random random, int depth) {
        List<Datatype> atoms = List.of(
                INT8,
                UINT8,
                UINT16,
                INT32.withOrder(BIG_ENDIAN),
                UINT64,
                FLOAT16,
                BFLOAT16,
                FLOAT32,
                FLOAT64.withOrder(BIG_ENDIAN),
                BOOL,
                EnumType.of(UINT32, "A"),
                BitfieldType.of(2),
                ascii(3),
                utf8(1),
                new OpaqueType(5, "tag"),
                IntegerType.of(3, true),
                FloatType.of(15, 112));
        int kind = depth == 0 ? 0 : random.nextInt(4);
        if (kind == 0) {
            return atoms.get(random.nextInt(atoms.size()));
        }
        if (kind == 1) {
            Datatype element = randomType(random, depth - 1);
            return element instanceof ArrayType
                    ? element
                    : array(element, random.longs(1 + random.nextInt(2), 1, 4).toArray());
        }
        CompoundType compound = compound();
        for (int i = random.nextInt(4); i >= 0; i--) {
            compound = compound.add("m" + i, randomType(random, depth - 1));
            compound = new CompoundType(compound.size() + random.nextInt(2), compound.members());
        }
        return kind == 2 ? compound : compound.toNative();
    }

    @Test
    void nativeTypesAreAlignedAsInCAndPackedOnesHaveNoGaps() {
        CompoundType inner = compound().add("c", INT8).add("d", FLOAT64.withOrder(BIG_ENDIAN));
        CompoundType type = compound()
                .add("a", INT8)
                .add("b", IntegerType.of(3, true))
                .add("in", inner)
                .add("e", ascii(3));
        CompoundType aligned = type.toNative();
        assertThat(aligned.members()).extracting(CompoundType.Member::offset).containsExactly(0L, 4L, 8L, 24L);
        assertThat(aligned.size()).isEqualTo(32);
        assertThat(aligned.packed().members())
                .extracting(CompoundType.Member::offset)
                .containsExactly(0L, 1L, 5L, 14L);
        assertThat(aligned.select("e", "a").packed())
                .isEqualTo(compound().add("e", ascii(3)).add("a", INT8));
    }

    @Test
    void pointersHaveNoLayoutAndSomeLayoutsHaveNoType() {
        for (Datatype type : List.of(STRING, sequence(INT8), compound().add("r", array(ReferenceType.OBJECT, 2)))) {
            assertThat(type.isViewable()).isFalse();
            assertThatThrownBy(type::layout).isInstanceOf(UnsupportedOperationException.class);
        }
        for (MemoryLayout layout : List.of(ADDRESS, unionLayout(JAVA_INT), structLayout(JAVA_INT, JAVA_INT))) {
            assertThatIllegalArgumentException().isThrownBy(() -> Datatype.of(layout));
        }
    }

    @Test
    void compoundsThatGrowFromOneAnotherStayApart() {
        CompoundType base = Datatype.compound().add("a", Datatype.INT8).add("b", Datatype.INT8);
        CompoundType one = base.add("c", Datatype.STRING);
        CompoundType other = base.add("d", Datatype.INT16).add("c", Datatype.INT32);
        assertThat(List.of(base, one.add("d", Datatype.INT8).select("d"), other))
                .hasToString("[{a: int8, b: int8}, {d: int8}, {a: int8, b: int8, d: int16, c: int32}]");
        assertThat(List.of(base.isViewable(), one.isViewable(), other.isViewable()))
                .containsExactly(true, false, true);
        assertThat(other)
                .isEqualTo(new CompoundType(8, List.copyOf(other.members())))
                .hasSameHashCodeAs(other.packed());
        assertThatIllegalArgumentException().isThrownBy(() -> base.member("c")).withMessageContaining("[a, b]");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> other.add("a", Datatype.INT8))
                .withMessageContaining("named a");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new CompoundType(7, other.members()))
                .withMessageContaining("passes the size");
    }

    @Test
    void impossibleTypesAreRefused() {
        List<Supplier<Datatype>> makers = List.of(
                () -> compound().add("a", INT8).add("a", INT8),
                () -> new CompoundType(
                        8, List.of(new CompoundType.Member("a", 0, INT32), new CompoundType.Member("b", 3, INT8))),
                () -> compound().add("a", INT8).with("a", INT16),
                () -> new EnumType(UINT8, Map.of("A", -1L)),
                () -> new EnumType(INT8, Map.of("A", 1L, "B", 1L)),
                () -> INT8.withPrecision(9),
                () -> new FloatType(4, BIG_ENDIAN, 31, 23, 8, 0, 24, 127, true),
                () -> new FloatType(4, BIG_ENDIAN, 30, 23, 8, 0, 23, 127, true),
                () -> array(INT8, 2, 0),
                () -> ascii(0));
        assertThat(makers)
                .allSatisfy(maker -> assertThatIllegalArgumentException().isThrownBy(maker::get));
    }

    @Test
    void aFixedStringStoresOnlyWhatReadsBack() {
        byte[] field = new byte[4];
        MemorySegment segment = MemorySegment.ofArray(field);
        FixedStringType fortran = utf8(4).withPadding(Padding.SPACE_PADDED);
        fortran.set(segment, 0, "é");
        assertThat(field).containsExactly(0xC3, 0xA9, ' ', ' ');
        for (String text : List.of("a ", "ééa", "\uD800")) {
            assertThatIllegalArgumentException().isThrownBy(() -> fortran.set(segment, 0, text));
        }
        assertThat(fortran.get(segment, 0)).isEqualTo("é");
        assertThat(utf8(4).get(segment, 0)).isEqualTo("é  ");
    }

    @Test
    void typesPrintBriefly() {
        CompoundType type = compound()
                .add("a", array(UINT16.withOrder(BIG_ENDIAN), 2, 3))
                .add("b", sequence(BFLOAT16))
                .add("c", BOOL);
        assertThat(type).hasToString("{a: uint16be[2, 3], b: sequence<bfloat16>, c: bool}");
    }
}
