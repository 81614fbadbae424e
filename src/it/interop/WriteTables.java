import static dev.h5slab.table.Condition.column;

import dev.h5slab.Hdf5File;
import dev.h5slab.table.Table;
import dev.h5slab.type.Decimal;
import dev.h5slab.type.Text;
import dev.h5slab.type.Unit;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.UUID;

/** Writes tables.h5, and changes the files that "check_tables.py write" left, for that script to check. */
public final class WriteTables {
    private static final Instant NOON = Instant.parse("2024-02-29T12:00:00.123456789Z");

    record Values(
            Instant at,
            @Unit(ChronoUnit.MILLIS) LocalDateTime local,
            LocalDate day,
            @Unit(ChronoUnit.SECONDS) Duration pause,
            @Decimal(scale = 2) BigDecimal price,
            BigDecimal wide,
            UUID id,
            OptionalInt size,
            @Text(4) Optional<String> venue) {}

    record Note(int n, Optional<String> text) {}

    record Frame(LocalDateTime index, Optional<Instant> paris, long n) {}

    record Times(Instant t32, double t64) {}

    private WriteTables() {}

    public static void main(String[] args) {
        Path folder = Path.of(args[0]);
        try (var file = Hdf5File.create(folder.resolve("tables.h5"))) {
            List<Values> rows = List.of(
                    values(OptionalInt.of(7), Optional.of("XPAR")), values(OptionalInt.empty(), Optional.empty()));
            Table.write(file, "values", Values.class, rows).writeTableAttributes("Values");
        }
        try (var file = Hdf5File.create(folder.resolve("notes.h5"))) {
            List<Note> notes = List.of(
                    new Note(0, Optional.of("gone")), new Note(1, Optional.of("é")), new Note(2, Optional.empty()));
            Table.write(file, "notes", Note.class, notes)
                    .where(column("text").startsWith("g"))
                    .remove();
        }
        try (var file = Hdf5File.openWritable(folder.resolve("frames.h5"))) {
            Table<Frame> frame = Table.open(file.dataset("frame/table"), Frame.class);
            frame.where(column("paris").isNull().or(column("index").lessThan(LocalDate.of(2020, 1, 3))))
                    .remove();
            frame.appendAll(List.of(
                    new Frame(
                            LocalDateTime.of(2021, 1, 1, 0, 0), Optional.of(NOON.truncatedTo(ChronoUnit.MICROS)), 100),
                    new Frame(LocalDateTime.of(2021, 1, 2, 0, 0), Optional.empty(), 101)));
            Table<Times> times = Table.open(file.dataset("times"), Times.class);
            Times first = times.get(0);
            times.appendAll(List.of(new Times(first.t32().plusSeconds(1), -first.t64())));
        }
        try (var cf = Hdf5File.open(folder.resolve("cf.nc"));
                var file = Hdf5File.create(folder.resolve("cf.h5"))) {
            List<Instant> times = cf.dataset("time").readAs(Instant.class);
            file.write("times", times.stream().map(String::valueOf).toArray(String[]::new));
        }
    }

    private static Values values(OptionalInt size, Optional<String> venue) {
        return new Values(
                NOON,
                LocalDateTime.parse("1969-12-31T23:59:59.999"),
                LocalDate.of(1900, 3, 1),
                Duration.ofHours(-1),
                new BigDecimal("-12.5"),
                new BigDecimal("-12345678901234567890.123456789012345678"),
                UUID.fromString("f81d4fae-7dec-11d0-a765-00a0c91e6bf6"),
                size,
                venue);
    }
}
