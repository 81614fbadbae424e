package dev.h5slab.reliability;

import static dev.h5slab.table.Condition.column;
import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.Appender;
import dev.h5slab.Hdf5File;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.storage.Storage;
import dev.h5slab.table.Condition;
import dev.h5slab.table.Query;
import dev.h5slab.table.Table;
import dev.h5slab.table.Ticks;
import dev.h5slab.table.Ticks.Quote;
import dev.h5slab.table.Ticks.Tick;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A reader queries tables that another process is appending to. */
class LiveTableTest {
    private static final FileOptions SWMR = FileOptions.defaults().withSwmr();
    private static final List<Quote> ROWS =
            Ticks.range(0, 6000).stream().map(Tick::quote).toList();
    private static final Condition CHEAP =
            column("price").lessThan(0.1).and(column("broker").notEqualTo(2));
    private static final Predicate<Quote> IS_CHEAP =
            quote -> quote.price().doubleValue() < 0.1 && quote.broker().orElse(2) != 2;

    /** Starts on a line of input, and flushes rows that end within chunks without waiting for the reader. */
    static final class Writer implements Child.Program {
        @Override
        public void run(Path dir) throws IOException, InterruptedException {
            try (var file = Hdf5File.create(dir.resolve("live.h5"), SWMR)) {
                List<Table<Quote>> tables = List.of(
                        Table.create(file, "plain", Quote.class, Storage.chunked(256)),
                        Table.create(
                                file,
                                "packed",
                                Quote.class,
                                Storage.chunked(256).deflate(1)));
                file.startSwmr();
                List<Appender<Quote>> appenders =
                        tables.stream().map(Table::appender).toList();
                for (int row = 0; row < ROWS.size(); row += 50) {
                    for (Appender<Quote> appender : appenders) {
                        appender.appendAll(ROWS.subList(row, row + 50));
                        appender.flush();
                    }
                    if (row == 0) {
                        System.out.println();
                        System.in.read();
                    }
                    Thread.sleep(2);
                }
            }
        }
    }

    @Test
    void aQueryCoversTheRowsOfTheLastRefresh(@TempDir Path dir) throws IOException, InterruptedException {
        Process writer = new Child(Writer.class, dir).start();
        try (var output = writer.inputReader()) {
            assertThat(output.readLine()).isEmpty();
            try (var file = Hdf5File.open(dir.resolve("live.h5"), SWMR)) {
                Table<Quote> plain = Table.open(file.dataset("plain"), Quote.class);
                Table<Quote> packed = Table.open(file.dataset("packed"), Quote.class);
                Query<Quote> query = plain.where(CHEAP);
                Ticks.assertQuery(query, ROWS.subList(0, 50), IS_CHEAP);
                writer.getOutputStream().close();

                var followed = new ArrayList<Quote>();
                long seen = 0;
                for (boolean live = true; live; ) {
                    live = writer.isAlive();
                    plain.dataset().refresh();
                    Ticks.assertQuery(query, ROWS.subList(0, (int) plain.size()), IS_CHEAP);
                    packed.dataset().refresh();
                    followed.addAll(packed.where(CHEAP, Slice.from(seen)).toList());
                    seen = packed.size();
                }
                assertThat(plain.size()).isEqualTo(ROWS.size());
                assertThat(followed).isEqualTo(ROWS.stream().filter(IS_CHEAP).toList());
            }
            assertThat(writer.waitFor()).isZero();
        } finally {
            writer.destroyForcibly();
        }
    }
}
