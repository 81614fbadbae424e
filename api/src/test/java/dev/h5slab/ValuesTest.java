package dev.h5slab;

import static dev.h5slab.Failures.assertFails;
import static dev.h5slab.space.Slice.at;
import static dev.h5slab.space.Slice.range;
import static dev.h5slab.type.Datatype.BFLOAT16;
import static dev.h5slab.type.Datatype.BOOL;
import static dev.h5slab.type.Datatype.FLOAT16;
import static dev.h5slab.type.Datatype.FLOAT32;
import static dev.h5slab.type.Datatype.FLOAT64;
import static dev.h5slab.type.Datatype.INT16;
import static dev.h5slab.type.Datatype.INT8;
import static dev.h5slab.type.Datatype.STRING;
import static dev.h5slab.type.Datatype.UINT16;
import static dev.h5slab.type.Datatype.UINT64;
import static dev.h5slab.type.Datatype.UINT8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.h5slab.error.Hdf5Exception.Kind;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Storage;
import dev.h5slab.type.BitfieldType;
import dev.h5slab.type.ComplexType;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.type.FixedStringType;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.OpaqueType;
import dev.h5slab.type.ReferenceType;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class ValuesTest {
    private enum Colour {
        RED,
        GREEN
    }

    private final Hdf5File file = Hdf5File.createInMemory();

    @AfterEach
    void close() {
        file.close();
    }

    static Stream<Map.Entry<Datatype, Object>> samples() {
        CompoundType inner =
                Datatype.compound().add("tags", Datatype.sequence(STRING)).add("on", BOOL);
        return Stream.of(
                Map.entry(UINT64, BigInteger.TWO.pow(64).subtract(BigInteger.ONE)),
                Map.entry(INT16.withPrecision(12).withOrder(ByteOrder.BIG_ENDIAN), -2048L),
                Map.entry(FLOAT16, 65504f),
                Map.entry(BFLOAT16, -1.5f),
                Map.entry(FloatType.of(4, 3), 0.25f),
                Map.entry(Datatype.complex(FLOAT64), Map.of("r", 1.0, "i", -2.0)),
                Map.entry(Datatype.utf8(4), "µm"),
                Map.entry(Datatype.ascii(4).withPadding(FixedStringType.Padding.SPACE_PADDED), " a"),
                Map.entry(STRING, "雪"),
                Map.entry(EnumType.of(UINT16, "A", "B"), "B"),
                Map.entry(BitfieldType.of(2), 0x8001L),
                Map.entry(new OpaqueType(2, "tag"), new byte[] {1, -1}),
                Map.entry(Datatype.array(STRING, 1, 2), List.of("a", "")),
                Map.entry(Datatype.sequence(Datatype.sequence(INT8)), List.of(List.of(), List.of(1L, 2L))),
                Map.entry(
                        Datatype.compound().add("id", INT8).add("parts", Datatype.sequence(inner)),
                        Map.of("id", 3L, "parts", List.of(Map.of("tags", List.of("x", "y"), "on", true)))));
    }

    @ParameterizedTest
    @MethodSource("samples")
    void everyTypeIsKeptAsADatasetAnAttributeAndANamedType(Map.Entry<Datatype, Object> sample) {
        Datatype type = sample.getKey();
        List<Object> values = List.of(sample.getValue(), sample.getValue());
        file.createDataset(
                        "data",
                        file.createNamedType("type", type),
                        Shape.of(2),
                        Storage.chunked().shuffle().deflate(1))
                .writeValues(Selection.all(), values);
        file.attributes().set("data", type, Shape.of(2), values);
        try (Hdf5File copy = Hdf5File.openInMemory(file.toBytes(Arena.ofAuto()))) {
            assertThat(copy.namedType("type").type()).isEqualTo(type);
            for (Contents contents :
                    List.of(copy.dataset("data"), copy.attributes().get("data"))) {
                assertThat(contents.type()).isEqualTo(type);
                assertThat(contents.readValues()).containsExactlyElementsOf(values);
            }
        }
    }

    @Test
    void javaDataGivesItsOwnTypeAndShape() {
        Dataset grid = file.write("grid", new double[][] {{1, 2, 3}, {4, 5, 6}});
        assertThat(grid.shape()).isEqualTo(Shape.of(2, 3));
        assertThat(grid.select(Slice.all(), at(1)).readDoubles()).containsExactly(2, 5);
        assertThat(file.write("none", new int[0][]).shape()).isEqualTo(Shape.of(0, 0));
        assertThat(file.write("flags", new boolean[] {true, false}).type()).isEqualTo(BOOL);
        assertThat(file.write("names", List.of(List.of("a"), List.of("b"))).readStrings())
                .containsExactly("a", "b");
        assertThat(file.write("colour", Colour.GREEN).type()).isEqualTo(EnumType.of(UINT8, "RED", "GREEN"));
        assertThat(file.write("one", 1L).shape()).isEqualTo(Shape.SCALAR);
    }

    @Test
    void dataWithNoClearMeaningIsRefusedAndLeavesNoDataset() {
        for (Object data :
                List.of(new int[][] {{1}, {2, 3}}, List.of(1, "a"), List.of(), new String[] {null}, "a\0b", Map.of())) {
            assertThatIllegalArgumentException().isThrownBy(() -> file.write("bad", data));
            assertThat(file.links()).isEmpty();
        }
    }

    @Test
    void unsignedBytesKeepTheirBitsAndOtherNumbersTheirValues() {
        assertThat(file.write("u8", View.of(new byte[] {-56}).as(UINT8)).readBytes())
                .containsExactly(-56);
        Dataset wide = file.write("u16", View.of(new short[] {-1}).as(UINT16));
        assertThat(wide.readInts()).containsExactly(65_535);
        assertFails(Kind.CONVERSION, wide::readShorts);
        assertFails(Kind.CONVERSION, file.write("two", 2)::readBoolean);
    }

    @Test
    void anAttributeIsReplacedByAnyTypeAndSurvivesAFailedReplacement() {
        Attributes attributes = file.attributes();
        attributes.set("a", 1);
        attributes.set("a", 2);
        assertThat(attributes.get("a").readLong()).isEqualTo(2);
        attributes.set("a", new double[20_000]);
        assertFails(Kind.CONVERSION, () -> attributes.set("a", INT8, Shape.SCALAR, List.of(300)));
        assertThat(attributes.get("a").readDoubles()).hasSize(20_000);
        assertThat(attributes.names()).containsExactly("a");
        assertFails(Kind.NOT_FOUND, () -> attributes.get("b")).hasMessageContaining("[a]");
        attributes.delete("a");
        assertThat(attributes.find("a")).isEmpty();
    }

    @Test
    void referencesPointAtNodesAndRegions() {
        Dataset target = file.write("a/b", new int[4][6]);
        Selection region = Selection.of(range(1, 3), range(0, 6).step(2));
        Selection points = Selection.points(new long[] {3, 1}, new long[] {0, 2});
        file.write("objects", Arrays.asList(target.reference(), null, file.reference()));
        file.write("regions", List.of(target.reference(region), target.reference(points)));
        try (Hdf5File copy = Hdf5File.openInMemory(file.toBytes(Arena.ofAuto()))) {
            assertThat(copy.dataset("objects").readValues())
                    .map(value ->
                            value == null ? null : ((Reference) value).node().path())
                    .containsExactly("/a/b", null, "/");
            assertThat(copy.dataset("regions").readValues())
                    .map(value -> ((Reference) value).region().orElseThrow())
                    .containsExactly(region, points);
            assertThatIllegalArgumentException().isThrownBy(() -> copy.write("foreign", target.reference()));
        }
        Reference stored = (Reference) file.dataset("objects").readValues().getFirst();
        file.delete("a");
        assertFails(Kind.NOT_FOUND, stored::node);
    }

    @Test
    void universalReferencesWorkWhereTheLibraryHasThem() {
        Dataset target = file.write("target", new int[4]);
        target.attributes().set("unit", "m");
        List<Reference> references = List.of(
                target.reference(),
                target.reference(Selection.of(range(1, 3))),
                target.attributes().get("unit").reference());
        Runnable write = () -> file.createDataset("any", ReferenceType.UNIVERSAL, Shape.of(4))
                .writeValues(Selection.of(range(0, 3)), references);
        if (Hdf5.version().startsWith("1.10")) {
            assertFails(Kind.UNSUPPORTED, write).hasMessageContaining("1.12");
            return;
        }
        write.run();
        assertThat(file.dataset("any").readValues())
                .containsExactly(references.get(0), references.get(1), references.get(2), null);
        long open = Hdf5.openObjectCount();
        file.close();
        assertThat(Hdf5.openObjectCount()).isLessThanOrEqualTo(open - 4);
    }

    @Test
    void theComplexClassWorksWhereTheLibraryHasIt() {
        Runnable write = () ->
                file.attributes().set("z", new ComplexType(FLOAT32), Shape.SCALAR, List.of(Map.of("r", 1, "i", 2)));
        if (Hdf5.version().startsWith("1.")) {
            assertFails(Kind.UNSUPPORTED, write).hasMessageContaining("2.0");
            return;
        }
        write.run();
        assertThat(file.attributes().get("z").readValue()).isEqualTo(Map.of("r", 1f, "i", 2f));
    }

    @Test
    void aFillValueOfTextShowsInUnwrittenElements() {
        Dataset names = file.createDataset(
                "names", STRING, Shape.of(3), Storage.chunked(2).withFill("?"));
        names.writeValues(Selection.indexes(2), List.of("last"));
        assertThat(names.readStrings()).containsExactly("?", "?", "last");
        assertThat(names.storage().fill()).contains("?");
    }
}
