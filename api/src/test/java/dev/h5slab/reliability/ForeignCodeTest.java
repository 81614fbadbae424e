package dev.h5slab.reliability;

import static dev.h5slab.Failures.assertFails;
import static dev.h5slab.reliability.Samples.assertRows;
import static dev.h5slab.reliability.Samples.rows;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.h5slab.Appender;
import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.error.Hdf5Exception.Kind;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.storage.Filter;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.TransferOptions;
import dev.h5slab.table.Table;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.Overflow;
import dev.h5slab.view.View;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ForkJoinPool;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Listeners, executors and pools run under no lock, so they may call anything. */
class ForeignCodeTest {
    /** Enough for more than one progress report, and not a whole number of chunks. */
    private static final int ROWS = 1_200_001;

    private static final Storage GROWING =
            Samples.PLAIN_CHUNKS.filter(Filter.lz4()).unlimited(0);

    /** Calls back when its component is read. */
    record Meddler(long value) {
        static Runnable meddling = () -> {};

        @Override
        public long value() {
            meddling.run();
            return value;
        }
    }

    @TempDir
    Path dir;

    private static Dataset atFirstReport(Dataset dataset, Runnable action) {
        var reported = new AtomicBoolean();
        return dataset.with(dataset.options().withProgress((_, _) -> {
            if (!reported.getAndSet(true)) {
                action.run();
            }
        }));
    }

    @Test
    void rowsThatAListenerAppendsSurviveTheWriteThatItInterrupts() {
        try (var file = Hdf5File.create(dir.resolve("a.h5"))) {
            Dataset data = file.createDataset("data", Datatype.INT64, Shape.of(ROWS), GROWING);
            Appender<View> appender = data.appender();
            atFirstReport(data, () -> {
                        appender.append(View.of(rows(ROWS, 5)));
                        CompletableFuture.runAsync(file::flush).join();
                    })
                    .write(View.of(rows(0, ROWS)));
            assertRows(data.readLongs(), 0, ROWS + 5);
        }
    }

    @Test
    void aListenerThatShrinksOrDeletesTheDatasetEndsTheTransfer() {
        try (var file = Hdf5File.create(dir.resolve("a.h5"))) {
            Dataset data = file.write("data", rows(0, ROWS), GROWING);
            assertThatIllegalStateException()
                    .isThrownBy(atFirstReport(data, () -> data.resize(Shape.of(ROWS - 1)))::readLongs)
                    .withMessageContaining("shrank");
            assertFails(Kind.NOT_FOUND, atFirstReport(data, () -> file.delete("data"))::readLongs);
        }
    }

    @Test
    void aPoolWhoseOnlyThreadIsTheCallerAndWhoseExecuteBlocksDelaysNothing() throws Exception {
        var pool = new ThreadPoolExecutor(1, 1, 1, TimeUnit.SECONDS, new SynchronousQueue<>(), (task, full) -> {
            try {
                full.getQueue().offer(task, 1, TimeUnit.HOURS);
            } catch (InterruptedException stop) {
                throw new RejectedExecutionException(stop);
            }
        });
        var transfer = TransferOptions.defaults().withParallelism(3).withExecutor(pool);
        try (var file =
                Hdf5File.create(dir.resolve("a.h5"), FileOptions.defaults().withTransfer(transfer))) {
            Future<long[]> read = pool.submit(() -> {
                Dataset data = file.createDataset("data", Datatype.INT64, Shape.of(0), GROWING);
                try (Appender<View> appender = data.appender()) {
                    appender.append(View.of(rows(0, ROWS)));
                }
                data.scan().forEach(_ -> {});
                return data.readLongs();
            });
            assertRows(read.get(), 0, ROWS);
        } finally {
            pool.shutdown();
        }
    }

    @Test
    void tasksOfAWorkStealingPoolShareAnAppender() {
        var transfer = TransferOptions.defaults().withParallelism(4);
        try (var pool = new ForkJoinPool(4);
                var file = Hdf5File.create(
                        dir.resolve("a.h5"), FileOptions.defaults().withTransfer(transfer))) {
            Dataset data =
                    Samples.growing(file, "data", Storage.chunked(1 << 17).deflate(1));
            View noise = View.of(rows(0, 1 << 17));
            View blank = View.of(new long[1 << 17]);
            try (Appender<View> appender = data.appender()) {
                CompletableFuture.supplyAsync(
                                () -> IntStream.range(0, 60)
                                        .mapToObj(i -> CompletableFuture.runAsync(
                                                () -> appender.append(i % 20 == 0 ? noise : blank), pool))
                                        .toArray(CompletableFuture[]::new),
                                pool)
                        .thenCompose(CompletableFuture::allOf)
                        .join();
            }
            assertThat(data.select(Slice.all().step(1 << 17)).readLongs())
                    .hasSize(60)
                    .contains(Samples.at(0));
        }
    }

    @Test
    void aRecordThatUsesItsOwnAppenderIsRefusedAndNoRowIsLost() {
        try (var file = Hdf5File.create(dir.resolve("a.h5"))) {
            Appender<Meddler> appender = Table.create(file, "t", Meddler.class).appender();
            appender.append(new Meddler(1));
            for (Runnable call : List.<Runnable>of(file::flush, file::close)) {
                Meddler.meddling = call;
                assertThatIllegalStateException().isThrownBy(() -> appender.append(new Meddler(2)));
            }
            Meddler.meddling = () -> {};
            appender.close();
            assertThat(file.dataset("t").column("value").readLongs()).containsExactly(1);
        }
    }

    @Test
    void textReportsProgressObeysInterruptsAndLetsOtherThreadsIn() {
        String[] names = IntStream.range(0, 60_000).mapToObj(i -> "n" + i).toArray(String[]::new);
        try (var file = Hdf5File.create(dir.resolve("a.h5"))) {
            Dataset text = file.write("text", names);
            var reports = new ArrayList<Long>();
            Dataset reporting = text.with(text.options().withProgress((done, _) -> {
                reports.add(done);
                CompletableFuture.runAsync(() -> file.attributes().set("done", done))
                        .join();
            }));
            assertThat(reporting.readStrings()).isEqualTo(names);
            assertThat(reports).hasSizeGreaterThan(1).isSorted().endsWith(60_000L);

            Thread.currentThread().interrupt();
            assertFails(Kind.INTERRUPTED, text::readStrings);
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void javaValuesAreClampedOnRequestAtAnyDepth() {
        try (var file = Hdf5File.create(dir.resolve("a.h5"))) {
            Dataset ragged = file.createDataset("ragged", Datatype.sequence(Datatype.INT8), Shape.of(1));
            List<?> values = List.of(List.of(300, -300.5));
            assertFails(Kind.CONVERSION, () -> ragged.writeValues(Selection.all(), values));
            ragged.with(ragged.options().withOverflow(Overflow.SATURATE)).writeValues(Selection.all(), values);
            assertThat(ragged.readValues()).containsExactly(List.of(127L, -128L));
        }
    }
}
