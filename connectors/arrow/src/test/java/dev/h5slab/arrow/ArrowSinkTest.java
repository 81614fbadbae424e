package dev.h5slab.arrow;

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
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.h5slab.Dataset;
import dev.h5slab.Node;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Storage;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.type.IntegerType;
import dev.h5slab.type.OpaqueType;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.dictionary.Dictionary;
import org.apache.arrow.vector.dictionary.DictionaryProvider;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;
import org.apache.arrow.vector.types.IntervalUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;

class ArrowSinkTest extends ArrowCase {
    private static final ArrowType INT = new ArrowType.Int(32, true);
    private static final Schema TICKS = schema(field("n", INT), field("label", ArrowType.Utf8.INSTANCE));

    private VectorSchemaRoot ticks(Integer n, String label) {
        VectorSchemaRoot batch = VectorSchemaRoot.create(TICKS, allocator);
        batch.allocateNew();
        ((IntVector) batch.getVector("n")).setSafe(0, 1);
        ((VarCharVector) batch.getVector("label")).setSafe(0, "a".getBytes(UTF_8));
        if (n != null) {
            ((IntVector) batch.getVector("n")).setSafe(1, n);
        }
        if (label != null) {
            ((VarCharVector) batch.getVector("label")).setSafe(1, label.getBytes(UTF_8));
        }
        batch.setRowCount(2);
        return batch;
    }

    private void append(ArrowSink sink, Integer n, String label) {
        try (VectorSchemaRoot batch = ticks(n, label)) {
            sink.append(batch);
        }
    }

    private Dataset growing(String path, Datatype type, long... frame) {
        Shape shape = Shape.of(
                LongStream.concat(LongStream.of(0), LongStream.of(frame)).toArray());
        return file.createDataset(path, type, shape, Storage.chunked().unlimited(0));
    }

    @Test
    void batchesAppend() {
        ArrowSink sink = ArrowSink.create(file, "t", TICKS, Storage.chunked(3).deflate(1));
        append(sink, 2, "β");
        append(sink, 3, "");
        assertThat(file.dataset("t").readValues())
                .containsExactly(
                        Map.of("n", 1L, "label", "a"),
                        Map.of("n", 2L, "label", "β"),
                        Map.of("n", 1L, "label", "a"),
                        Map.of("n", 3L, "label", ""));
    }

    @Test
    void aNullIsAnErrorUnlessItHasASubstitute() throws IOException {
        ArrowSink sink = ArrowSink.create(file, "t", TICKS, Storage.chunked());
        assertThatIllegalArgumentException()
                .isThrownBy(() -> append(sink, null, "b"))
                .withMessageStartingWith("The column \"n\" in row 1 of the batch is null");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> append(sink.withSubstitute("n", -1), null, null))
                .withMessageContaining("\"label\"");
        append(sink.withSubstitute("n", -1).withSubstitute("label", "?"), null, null);
        assertThat(rows(ArrowSource.of(file.dataset("t")))).containsExactly("1|a", "-1|?");
    }

    @Test
    void nestedNullsAreNamedByTheirPath() throws IOException {
        Schema nested = schema(
                field("s", ArrowType.Struct.INSTANCE, field("xs", new ArrowType.FixedSizeList(2), field("item", INT))));
        ArrowSink sink = ArrowSink.create(file, "t", nested, Storage.chunked());
        try (VectorSchemaRoot batch = VectorSchemaRoot.create(nested, allocator)) {
            batch.allocateNew();
            var struct = (StructVector) batch.getVector("s");
            var list = (FixedSizeListVector) struct.getChild("xs");
            struct.setIndexDefined(0);
            struct.setIndexDefined(1);
            list.setNotNull(0);
            ((IntVector) list.getDataVector()).setSafe(0, 5);
            batch.setRowCount(2);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> sink.append(batch))
                    .withMessageContaining("\"s.xs[]\" in row 0");
            ArrowSink items = sink.withSubstitute("s.xs[]", 6);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> items.append(batch))
                    .withMessageContaining("\"s.xs\" in row 1");
            items.withSubstitute("s.xs", List.of(7, 8)).append(batch);
        }
        assertThat(rows(ArrowSource.of(file.dataset("t")))).containsExactly("{\"xs\":[5,6]}", "{\"xs\":[7,8]}");
    }

    @Test
    void aValueThatDoesNotFitLeavesTheTableAsItWas() throws IOException {
        growing("g/n", UINT8);
        growing("g/label", Datatype.ascii(2));
        growing(
                "t",
                Datatype.compound().add("label", EnumType.of(UINT8, "a", "bc")).add("n", UINT8));
        for (Node table : List.of(file.node("g"), file.node("t"))) {
            ArrowSink sink = ArrowSink.of(table);
            append(sink, 255, "bc");
            assertThatThrownBy(() -> append(sink, 256, "bc")).hasMessageContaining("256");
            assertThatThrownBy(() -> append(sink, 2, "long")).hasMessageContaining("long");
            assertThat(rows(ArrowSource.of(table))).containsExactly("a|1", "bc|255");
        }
    }

    @Test
    void theColumnsMustBeTheTables() {
        ArrowSink wider = ArrowSink.of(growing(
                "t", Datatype.compound().add("n", INT32).add("label", STRING).add("x", INT8)));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> append(wider, 2, "b"))
                .withMessage("/t has the columns [n, label, x], but the batch has [n, label]");
        ArrowSink numbers =
                ArrowSink.of(growing("u", Datatype.compound().add("n", INT32).add("label", INT32)));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> append(numbers, 2, "b"))
                .withMessage("The column label is stored as int32, so it cannot be written from Utf8");
        Schema months = schema(field("age", new ArrowType.Interval(IntervalUnit.YEAR_MONTH)));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ArrowSink.create(file, "d", months, Storage.chunked()))
                .withMessageStartingWith("The column age holds Interval");
        assertThat(file.contains("d")).isFalse();
    }

    @Test
    void framesAppendAndRaggedOnesAreRefused() throws IOException {
        Dataset stack = growing("stack/f", INT16, 2);
        Dataset from = file.write("f", new int[][] {{1, 2}, {3, 4}});
        Schema lists = schema(field("f", ArrowType.List.INSTANCE, field("item", INT)));
        for (ArrowSource source :
                List.of(ArrowSource.of(from), ArrowSource.of(from).withSchema(lists))) {
            try (ArrowReader reader = source.open(allocator)) {
                ArrowSink.of(stack).append(reader);
            }
        }
        assertThat(stack.readInts()).containsExactly(1, 2, 3, 4, 1, 2, 3, 4);
        try (ArrowReader reader = ArrowSource.of(from).withSchema(lists).open(allocator)) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> ArrowSink.of(growing("wide/f", INT16, 3)).append(reader))
                    .withMessageContaining("a list of 2 values");
        }
    }

    @Test
    void aReadersDictionariesAreDecoded() throws IOException {
        var encoding = new DictionaryEncoding(1, false, null);
        var stream = new ByteArrayOutputStream();
        try (VectorSchemaRoot words = ticks(0, "b");
                var indexes = new IntVector("word", new FieldType(true, INT, encoding), allocator)) {
            indexes.setSafe(0, 1);
            indexes.setSafe(1, 0);
            indexes.setValueCount(2);
            VectorSchemaRoot batch = VectorSchemaRoot.of(indexes);
            var dictionaries =
                    new DictionaryProvider.MapDictionaryProvider(new Dictionary(words.getVector("label"), encoding));
            try (var writer = new ArrowStreamWriter(batch, dictionaries, stream)) {
                writer.writeBatch();
            }
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> ArrowSink.of(growing("word", INT32)).append(batch))
                    .withMessageContaining("dictionary-encoded");
        }
        try (var reader = new ArrowStreamReader(new ByteArrayInputStream(stream.toByteArray()), allocator)) {
            ArrowSink.create(file, "t", reader, Storage.chunked()).append(reader);
        }
        assertThat(file.dataset("t").readValues()).containsExactly(Map.of("word", "b"), Map.of("word", "a"));
    }

    /** Each type goes alone, in an array, in a sequence and beside a string, since each takes other code. */
    @Test
    void everyTypeComesBackThroughArrowAsTheCoreReadsIt() throws IOException {
        Map<Datatype, List<?>> samples = Map.ofEntries(
                Map.entry(UINT8, List.of(255, 0)),
                Map.entry(UINT16, List.of(65535, 1)),
                Map.entry(UINT32.withOrder(ByteOrder.BIG_ENDIAN), List.of(4_294_967_295L, 2)),
                Map.entry(UINT64, List.of(new BigInteger("18446744073709551615"), 3)),
                Map.entry(IntegerType.of(3, true), List.of(-8_388_608, 4)),
                Map.entry(INT64, List.of(Long.MIN_VALUE, Long.MAX_VALUE)),
                Map.entry(FLOAT16, List.of(65504f, Float.NaN)),
                Map.entry(FLOAT32, List.of(0.1f, Float.NEGATIVE_INFINITY)),
                Map.entry(FLOAT64, List.of(0.1, -0.0)),
                Map.entry(BOOL, List.of(true, false)),
                Map.entry(EnumType.of(UINT8, "OFF", "ON"), List.of("ON", "OFF")),
                Map.entry(Datatype.utf8(4), List.of("αβ", "")),
                Map.entry(STRING, List.of("αβ", "")),
                Map.entry(new OpaqueType(2, "pair"), List.of(new byte[] {1, -1}, new byte[] {0, 2})),
                Map.entry(Datatype.array(INT8, 2, 2), List.of(List.of(1, 2, 3, 4), List.of(5, 6, 7, 8))),
                Map.entry(Datatype.complex(FLOAT32), List.of(Map.of("r", 1, "i", 2), Map.of("r", 3, "i", 4))));
        for (var sample : samples.entrySet()) {
            Datatype type = sample.getKey();
            List<?> two = sample.getValue();
            Datatype row = Datatype.compound()
                    .add("alone", type)
                    .add("array", Datatype.array(type, 2))
                    .add("sequence", Datatype.sequence(type))
                    .add("mixed", Datatype.compound().add("v", type).add("s", STRING));
            Dataset from = file.createDataset("from", row, Shape.of(2));
            from.writeValues(
                    Selection.all(),
                    two.stream()
                            .map(one -> Map.of(
                                    "alone",
                                    one,
                                    "array",
                                    two,
                                    "sequence",
                                    List.of(one),
                                    "mixed",
                                    Map.of("v", one, "s", "x")))
                            .toList());
            try (ArrowReader reader = ArrowSource.of(from).open(allocator)) {
                ArrowSink.of(growing("same", row)).append(reader);
            }
            try (ArrowReader reader = ArrowSource.of(from).open(allocator)) {
                ArrowSink.create(file, "derived", reader, Storage.chunked()).append(reader);
            }
            assertThat(file.dataset("same").readValues())
                    .as(type.toString())
                    .usingRecursiveComparison()
                    .withEqualsForType(Float::equals, Float.class)
                    .withEqualsForType(Double::equals, Double.class)
                    .isEqualTo(from.readValues());
            assertThat(rows(ArrowSource.of(file.dataset("derived")))).hasSize(2).isEqualTo(rows(ArrowSource.of(from)));
            List.of("from", "same", "derived").forEach(file::delete);
        }
    }
}
