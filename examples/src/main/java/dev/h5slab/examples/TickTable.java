package dev.h5slab.examples;

import static dev.h5slab.table.Condition.column;

import dev.h5slab.Appender;
import dev.h5slab.Hdf5File;
import dev.h5slab.storage.Storage;
import dev.h5slab.table.Condition;
import dev.h5slab.table.Query;
import dev.h5slab.table.Table;
import dev.h5slab.type.Decimal;
import dev.h5slab.type.Text;
import dev.h5slab.type.Unit;
import java.io.PrintStream;
import java.math.BigDecimal;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.OptionalInt;

/** Records an hour of ticks in a new file, then sums one minute of them and finds the large sales of a broker. */
public final class TickTable {
    private static final Instant OPENING = Instant.parse("2024-03-01T09:00:00Z");
    private static final int MILLIS_PER_TICK = 10;

    enum Side {
        BUY,
        SELL
    }

    record Tick(
            @Unit(ChronoUnit.MICROS) Instant time,
            @Text(4) String symbol,
            Side side,
            @Decimal(scale = 2) BigDecimal price,
            int size,
            OptionalInt broker) {}

    /** A reader names only the members that it needs, and the file knows their units and scales. */
    record Fill(BigDecimal price, int size) {}

    private TickTable() {}

    public static void main(String[] args) {
        run(Path.of(args.length > 0 ? args[0] : "ticks.h5"), System.out);
    }

    static void run(Path path, PrintStream out) {
        try (Hdf5File file = Hdf5File.create(path)) {
            Table<Tick> ticks = Table.create(
                    file, "ticks", Tick.class, Storage.chunked().shuffle().deflate(1));
            ticks.writeTableAttributes("One hour of ticks");
            try (Appender<Tick> appender = ticks.appender()) {
                for (int i = 0; i < Duration.ofHours(1).toMillis() / MILLIS_PER_TICK; i++) {
                    Instant time = OPENING.plusMillis((long) i * MILLIS_PER_TICK);
                    Side side = i % 3 == 0 ? Side.SELL : Side.BUY;
                    BigDecimal price = BigDecimal.valueOf(10_000 + i % 4 * 25, 2);
                    OptionalInt broker = i % 5 == 0 ? OptionalInt.empty() : OptionalInt.of(i % 1000);
                    appender.append(new Tick(time, "ACME", side, price, 1 + i % 2, broker));
                }
            }
        }

        try (Hdf5File file = Hdf5File.open(path)) {
            Table<Fill> fills = Table.open(file.dataset("ticks"), Fill.class);
            Instant from = OPENING.plus(Duration.ofMinutes(30));
            Query<Fill> minute =
                    fills.where(column("time").atLeast(from).and(column("time").lessThan(from.plusSeconds(60))));
            BigDecimal turnover = minute.stream()
                    .map(fill -> fill.price().multiply(BigDecimal.valueOf(fill.size())))
                    .reduce(BigDecimal.ZERO, BigDecimal::add);
            out.println(minute.count() + " of " + fills.size() + " ticks in the minute from " + from + ", turnover "
                    + turnover);

            Condition large = column("side")
                    .equalTo(Side.SELL)
                    .and(column("size").greaterThan(1))
                    .and(column("broker").equalTo(7));
            List<Tick> sales =
                    Table.open(file.dataset("ticks"), Tick.class).where(large).toList();
            out.println(sales.size() + " large sales by broker 7, the first at "
                    + sales.getFirst().time());
        }
    }
}
