package dev.h5slab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.space.Shape;
import dev.h5slab.table.Table;
import dev.h5slab.type.Name;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;
import org.junit.jupiter.api.Test;

/** Reads the file in src/fixtures/releases/0.2.0, whose values are in the program beside it. */
class Release020Test {
    private static final Path FILE = Path.of(System.getProperty("h5slab.fixtures"), "releases", "0.2.0", "main.h5");

    record Span(LocalDate day, Duration length) {}

    /** It names no unit or scale, so that all must come from the file. */
    record Row(
            @Name("time/~") Instant time,
            LocalDateTime local,
            Span span,
            BigDecimal price,
            BigDecimal wide,
            UUID id,
            OptionalInt broker,
            Optional<Instant> settled,
            Optional<String> note,
            LocalDate[] holidays) {}

    @Test
    void timesDecimalsAndMissingValuesReadAsTheyWereWritten() {
        try (Hdf5File file = Hdf5File.open(FILE)) {
            List<Row> rows =
                    Table.open(file.dataset("table"), Row.class).stream().toList();

            assertThat(rows).hasSize(2).allSatisfy(row -> {
                assertThat(row.time()).isEqualTo("1969-12-31T23:59:59.123456789Z");
                assertThat(row.local()).isEqualTo("2024-02-29T12:30:15");
                assertThat(row.span()).isEqualTo(new Span(LocalDate.of(1600, 1, 1), Duration.ofMillis(-1500)));
                assertThat(row.price()).isEqualTo("-12.34");
                assertThat(row.wide()).isEqualTo("12345678901234567890.123456789012345678");
                assertThat(row.id()).hasToString("00112233-4455-6677-8899-aabbccddeeff");
            });
            assertThat(rows).extracting(Row::broker).containsExactly(OptionalInt.of(7), OptionalInt.empty());
            assertThat(rows).extracting(Row::settled).containsExactly(Optional.of(Instant.EPOCH), Optional.empty());
            assertThat(rows).extracting(Row::note).containsExactly(Optional.of("größer"), Optional.empty());
            assertThat(rows.getFirst().holidays()).containsExactly(LocalDate.of(2024, 12, 25));
            assertThat(rows.getLast().holidays()).isEmpty();

            Dataset paris = file.dataset("paris");
            assertThat(paris.logicalType().zone()).contains(ZoneId.of("Europe/Paris"));
            assertThat(paris.readAs(Instant.class))
                    .containsExactly(Instant.ofEpochSecond(-1), Instant.ofEpochSecond(86_400));
        }
    }

    @Test
    void szipAndTheNewMappingsReadAsTheyWereWritten() {
        try (Hdf5File file = Hdf5File.open(FILE)) {
            assertThat(file.names()).containsExactly("paris", "part0", "part1", "series", "stacked", "szip", "table");
            assertThat(file.dataset("szip").readInts()).containsExactly(1, 2, 3, 4);
            assertThat(file.dataset("stacked").shape()).isEqualTo(Shape.of(2, 2));
            assertThat(file.dataset("stacked").readInts()).containsExactly(1, 3, 2, 4);
            assertThat(file.dataset("series").readInts()).containsExactly(1, 2, 3, 4);
        }
    }
}
