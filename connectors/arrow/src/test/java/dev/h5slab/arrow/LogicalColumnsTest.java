package dev.h5slab.arrow;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.h5slab.Dataset;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Storage;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.LogicalType;
import dev.h5slab.type.OpaqueType;
import dev.h5slab.view.View;
import java.io.IOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.arrow.vector.DateMilliVector;
import org.apache.arrow.vector.IntVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.junit.jupiter.api.Test;

/** Times, decimals, UUIDs, nulls and fixed text. */
class LogicalColumnsTest extends ArrowCase {
    private static final ColumnOptions NULLS = ColumnOptions.defaults().withNulls();
    private static final UUID ID = UUID.fromString("123e4567-e89b-12d3-a456-426614174000");

    /** A value of a type, and how Arrow shows the two. */
    private record Sample(LogicalType type, Object value, String arrowType, String shown) {}

    private static final List<Sample> SAMPLES = List.of(
            new Sample(
                    LogicalType.timestamp(ChronoUnit.MILLIS, ZoneId.of("Europe/Paris")),
                    Instant.ofEpochMilli(-1),
                    "Timestamp(MILLISECOND, Europe/Paris)",
                    "-1"),
            new Sample(
                    LogicalType.timestamp(ChronoUnit.NANOS),
                    LocalDateTime.parse("2026-01-02T03:04:05.000000006"),
                    "Timestamp(NANOSECOND, null)",
                    "2026-01-02T03:04:05.000000006"),
            new Sample(LogicalType.date(), LocalDate.of(1969, 12, 30), "Date(DAY)", "-2"),
            new Sample(LogicalType.duration(ChronoUnit.SECONDS), Duration.ofMinutes(2), "Duration(SECOND)", "PT2M"),
            new Sample(LogicalType.decimal(5, 2), new BigDecimal("-123.45"), "Decimal(5, 2, 128)", "-123.45"),
            new Sample(
                    LogicalType.decimal(38, 1),
                    new BigDecimal("-1234567890123456789012345678.9"),
                    "Decimal(38, 1, 128)",
                    "-1234567890123456789012345678.9"),
            new Sample(LogicalType.uuid(), ID, "FixedSizeBinary(16)", "123e4567e89b12d3a456426614174000"),
            new Sample(LogicalType.of(Datatype.INT16), 7L, "Int(16, true)", "7"),
            new Sample(LogicalType.of(Datatype.BOOL), true, "Bool", "true"),
            new Sample(LogicalType.of(Datatype.utf8(2)), "α", "Utf8", "α"),
            new Sample(
                    LogicalType.array(LogicalType.of(Datatype.INT8), 2), List.of(1L, 2L), "FixedSizeList(2)", "[1,2]"));

    private Dataset write(String path, LogicalType type, Object... values) {
        Dataset dataset = file.createDataset(
                path, type.stored(), Shape.of(values.length), Storage.chunked().unlimited(0));
        dataset.setLogicalType(type);
        dataset.writeValues(
                Selection.all(), Arrays.stream(values).map(type::encode).toList());
        return dataset;
    }

    private void append(ArrowSource from, ArrowSink to) throws IOException {
        try (ArrowReader reader = from.open(allocator)) {
            to.append(reader);
        }
    }

    /** Each goes alone, in an array, in a sequence and beside a string, since each takes other code. */
    @Test
    void everyMeaningComesBackThroughArrow() throws IOException {
        for (Sample sample : SAMPLES) {
            LogicalType optional = sample.type().nullable();
            LogicalType row = LogicalType.compound()
                    .add("alone", sample.type())
                    .add("optional", optional)
                    .add("array", LogicalType.array(optional, 2))
                    .add("sequence", LogicalType.sequence(optional).nullable())
                    .add(
                            "mixed",
                            LogicalType.compound()
                                    .add("v", sample.type())
                                    .add("s", LogicalType.of(Datatype.STRING))
                                    .nullable());
            Object one = sample.value();
            var full = Map.of(
                    "alone",
                    one,
                    "optional",
                    one,
                    "array",
                    Arrays.asList(null, one),
                    "sequence",
                    Arrays.asList(one, null),
                    "mixed",
                    Map.of("v", one, "s", "x"));
            var gaps = new HashMap<String, Object>(full);
            List.of("optional", "sequence", "mixed").forEach(name -> gaps.put(name, null));
            ArrowSource source = ArrowSource.of(write("from", row, full, gaps));
            assertThat(source.withColumns("alone", "optional").schema().getFields())
                    .map(field -> field.getType() + " " + field.isNullable())
                    .containsExactly(sample.arrowType() + " false", sample.arrowType() + " true");
            assertThat(rows(source.withColumns("alone", "optional")))
                    .containsExactly(sample.shown() + "|" + sample.shown(), sample.shown() + "|null");
            ColumnOptions options = NULLS;
            if (one instanceof String) {
                for (String text : List.of("alone", "optional", "array[]", "sequence[]", "mixed.v")) {
                    options = options.withFixedText(text, 2);
                }
            }
            try (ArrowReader reader = source.open(allocator)) {
                ArrowSink.create(file, "to", reader, Storage.chunked(), options).append(reader);
            }
            Dataset copy = file.dataset("to");
            assertThat(copy.logicalType()).isEqualTo(row);
            assertThat(copy.readValues().stream().map(row::decode))
                    .as(row.toString())
                    .containsExactly(full, gaps);
            List.of("from", "to").forEach(file::delete);
        }
    }

    @Test
    void aSchemaChangesUnitsAndScalesButLosesNothing() throws IOException {
        ArrowSource times = ArrowSource.of(write(
                "v", LogicalType.timestamp(ChronoUnit.MILLIS, ZoneId.of("Asia/Tokyo")), Instant.ofEpochMilli(1500)));
        assertThat(rows(as(times, new ArrowType.Timestamp(TimeUnit.MICROSECOND, "UTC"))))
                .containsExactly("1500000");
        assertThat(rows(as(times, new ArrowType.Int(64, true)))).containsExactly("1500");
        assertThatThrownBy(() -> rows(as(times, new ArrowType.Timestamp(TimeUnit.SECOND, "UTC"))))
                .hasMessageContaining("The column v cannot be read as Timestamp(SECOND");
        assertThatIllegalArgumentException().isThrownBy(as(times, new ArrowType.Date(DateUnit.DAY))::schema);
        ArrowSource prices =
                ArrowSource.of(write("g/v", LogicalType.decimal(5, 2).nullable(), new BigDecimal("1.25"), null));
        assertThat(rows(as(prices, new ArrowType.Decimal(20, 3, 128)))).containsExactly("1.250", "null");
        assertThatThrownBy(() -> rows(as(prices, new ArrowType.Decimal(5, 1, 128))))
                .hasMessageContaining("1.25");
        assertThatThrownBy(() -> rows(as(prices, new ArrowType.Decimal(2, 2, 128))))
                .hasMessageContaining("1.25");
        assertThatIllegalArgumentException().isThrownBy(as(prices, new ArrowType.Int(64, true))::schema);
        assertThatThrownBy(() ->
                        rows(prices.withSchema(schema(Field.notNullable("v", new ArrowType.Decimal(5, 2, 128))))))
                .hasMessageContaining("The column v holds a null");
    }

    private static ArrowSource as(ArrowSource source, ArrowType type) {
        return source.withSchema(schema(field("v", type)));
    }

    @Test
    void otherProgramsTimesAreReadAndAppendedTo() throws IOException {
        Storage growing = Storage.chunked().unlimited(0);
        Dataset numpy = file.write(
                "g/numpy", View.of(new long[] {90, Long.MIN_VALUE}).as(new OpaqueType(8, "NUMPY:<M8[m]")), growing);
        Dataset cf = file.write("g/cf", View.of(new double[] {Double.NaN, 1.5}), growing);
        cf.attributes().set("units", "days since 2000-01-01");
        ArrowSource group = ArrowSource.of(file.group("g"));
        Schema clocks = schema(
                field("cf", new ArrowType.Timestamp(TimeUnit.SECOND, null)),
                field("numpy", new ArrowType.Timestamp(TimeUnit.SECOND, null)));
        assertThat(group.schema().getFields())
                .allMatch(field -> field.isNullable() && field.getType() instanceof ArrowType.Timestamp);
        assertThat(rows(group.withSchema(clocks))).containsExactly("null|1970-01-01T01:30", "2000-01-02T12:00|null");
        append(group, ArrowSink.of(file.group("g")));
        assertThat(cf.readDoubles()).containsExactly(Double.NaN, 1.5, Double.NaN, 1.5);
        assertThat(numpy.readAs(Instant.class))
                .containsExactly(Instant.ofEpochSecond(5400), null, Instant.ofEpochSecond(5400), null);
    }

    @Test
    void whatLiesUnderANullIsNotStored() {
        Schema schema =
                schema(field("n", new ArrowType.Int(32, true)), field("day", new ArrowType.Date(DateUnit.MILLISECOND)));
        ArrowSink sink = ArrowSink.create(file, "t", schema, Storage.chunked(), NULLS);
        try (VectorSchemaRoot batch = VectorSchemaRoot.create(schema, allocator)) {
            ((IntVector) batch.getVector("n")).setSafe(0, 99);
            ((DateMilliVector) batch.getVector("day")).setSafe(0, 1);
            batch.setRowCount(1);
            assertThatThrownBy(() -> sink.append(batch))
                    .hasMessageContaining("The column day: The value 1970-01-01T00:00:00.001");
            batch.getFieldVectors().forEach(vector -> vector.setNull(0));
            sink.append(batch);
            sink.withSubstitute("n", -1)
                    .withSubstitute("day", LocalDate.of(1970, 1, 3))
                    .append(batch);
        }
        Map<String, ?> missing = Map.of("value", 0L, "present", false);
        assertThat(file.dataset("t").readValues())
                .containsExactly(
                        Map.of("n", missing, "day", missing),
                        Map.of(
                                "n",
                                Map.of("value", -1L, "present", true),
                                "day",
                                Map.of("value", 2L, "present", true)));
    }

    @Test
    void uuidsPassAsText() throws IOException {
        Dataset ids = write("v", LogicalType.uuid(), ID);
        append(as(ArrowSource.of(ids), ArrowType.Utf8.INSTANCE), ArrowSink.of(ids));
        assertThat(rows(as(ArrowSource.of(ids), ArrowType.Utf8.INSTANCE)))
                .containsExactly(ID.toString(), ID.toString());
        ArrowSource malformed = ArrowSource.of(file.write("g/v", new String[] {"1-2-3-4-5"}));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> append(malformed, ArrowSink.of(ids)))
                .withMessageContaining("no UUID");
    }

    @Test
    void fixedTextHoldsWhatFitsAndRefusesTheRest() throws IOException {
        ArrowSource words = ArrowSource.of(
                write("v", LogicalType.of(Datatype.STRING).nullable(), "abcd", null, "", "αβ", "αβγ", "abcde"));
        ArrowSink sink = ArrowSink.create(file, "t", words.schema(), Storage.chunked(), NULLS.withFixedText("v", 4));
        append(words.withRows(0, 3), sink);
        append(words.withRows(1, 4), sink);
        assertThatThrownBy(() -> append(words.withRows(4, 5), sink)).hasMessageContaining("αβγ");
        assertThatThrownBy(() -> append(words.withRows(5, 6), sink)).hasMessageContaining("abcde");
        assertThat(file.dataset("t").logicalType().member("v").element().stored())
                .isEqualTo(Datatype.utf8(4));
        assertThat(rows(ArrowSource.of(file.dataset("t")))).containsExactly("abcd", "null", "", "null", "", "αβ");
        assertThatIllegalArgumentException()
                .isThrownBy(() ->
                        ArrowSink.create(file, "u", words.schema(), Storage.chunked(), NULLS.withFixedText("w", 4)))
                .withMessageContaining("\"w\"");
    }
}
