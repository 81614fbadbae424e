package dev.h5slab.examples;

import dev.h5slab.Appender;
import dev.h5slab.Hdf5File;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Storage;
import dev.h5slab.table.Table;
import dev.h5slab.type.Text;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.Locale;

/** Records an hour of ticks in a new file, then finds one minute of them by binary search and sums it. */
public final class TickTable {
    private static final Instant OPENING = Instant.parse("2024-03-01T09:00:00Z");
    private static final int MILLIS_PER_TICK = 10;

    enum Side {
        BUY,
        SELL
    }

    record Tick(long millis, @Text(4) String symbol, Side side, double price, int size) {}

    /** A query names only the members that it needs. */
    record Fill(double price, int size) {}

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
                    long millis = OPENING.toEpochMilli() + (long) i * MILLIS_PER_TICK;
                    Side side = i % 3 == 0 ? Side.SELL : Side.BUY;
                    appender.append(new Tick(millis, "ACME", side, 100 + i % 4 * 0.25, 1 + i % 2));
                }
            }
        }

        try (Hdf5File file = Hdf5File.open(path)) {
            Table<Fill> fills = Table.open(file.dataset("ticks"), Fill.class);
            Instant from = OPENING.plus(Duration.ofMinutes(30));
            Slice minute = fills.search(
                    "millis", from.toEpochMilli(), from.plusSeconds(60).toEpochMilli());
            double turnover = fills.stream(minute)
                    .mapToDouble(fill -> fill.price() * fill.size())
                    .sum();
            out.printf(
                    Locale.ROOT,
                    "%d of %d ticks in the minute from %s, turnover %.2f%n",
                    minute.count(),
                    fills.size(),
                    from,
                    turnover);
        }
    }
}
