package dev.h5slab.reliability;

import static dev.h5slab.reliability.Samples.DEFLATED;
import static dev.h5slab.reliability.Samples.ZSTD;
import static dev.h5slab.reliability.Samples.assertRows;
import static dev.h5slab.reliability.Samples.fileWith;
import static dev.h5slab.reliability.Samples.growing;
import static dev.h5slab.reliability.Samples.rows;
import static dev.h5slab.reliability.Samples.via;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.h5slab.Appender;
import dev.h5slab.Dataset;
import dev.h5slab.Hdf5;
import dev.h5slab.Hdf5File;
import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Route;
import dev.h5slab.storage.Storage;
import dev.h5slab.type.Datatype;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ThreadsTest {
    private static final int ROWS = 200_000;
    private static final int ROUNDS = Integer.getInteger("h5slab.rounds", 6);

    @TempDir
    Path dir;

    @Test
    void platformAndVirtualThreadsShareFilesAndEachGetsItsOwnErrors() throws Exception {
        new Child(Crowd.class, dir).run();
    }

    @Test
    void closingAFileOrAnArenaDuringATransferEndsInAnException() throws Exception {
        new Child(Closings.class, dir).run();
    }

    static final class Crowd implements Child.Program {
        private static final int THREADS = 8;

        @Override
        public void run(Path dir) throws Exception {
            try (var shared = Hdf5File.create(dir.resolve("shared.h5"))) {
                // Each thread has a column of its own, so all of them rewrite the same chunks.
                Dataset grid = shared.createDataset(
                        "grid",
                        Datatype.INT64,
                        Shape.of(5000, THREADS),
                        Storage.chunked(2500, THREADS).deflate(1));
                Dataset log = growing(shared, "log", ZSTD);
                try (Appender<View> appender = log.appender()) {
                    var tasks = new ArrayList<Future<?>>();
                    for (int i = 0; i < THREADS; i++) {
                        int id = i;
                        tasks.add(start(i % 2 == 0, () -> work(id, dir, grid, appender)));
                    }
                    for (Future<?> task : tasks) {
                        task.get();
                    }
                }
                for (int id = 0; id < THREADS; id++) {
                    assertRows(grid.select(Slice.all(), Slice.at(id)).readLongs(), id + ROUNDS - 1, 5000);
                }
                assertThat(LongStream.of(log.readLongs()).sorted().toArray())
                        .isEqualTo(LongStream.of(rows(0, THREADS * ROUNDS * 100L))
                                .sorted()
                                .toArray());
            }
            assertThat(Hdf5.openObjectCount()).isZero();
        }

        private static void work(int id, Path dir, Dataset grid, Appender<View> log) {
            Path own = dir.resolve(id + ".h5");
            Path absent = dir.resolve("absent" + id + ".h5");
            for (int round = 0; round < ROUNDS; round++) {
                grid.write(Selection.of(Slice.all(), Slice.at(id)), View.of(rows(id + round, 5000)));
                assertRows(grid.select(Slice.all(), Slice.at(id)).readLongs(), id + round, 5000);
                log.append(View.of(rows((id * ROUNDS + round) * 100L, 100)));
                grid.file().flush();
                try (var file = Hdf5File.overwrite(own)) {
                    file.write("data", rows(id, 40_000), round % 2 == 0 ? DEFLATED : Storage.contiguous());
                }
                try (var file = Hdf5File.open(own)) {
                    assertRows(file.dataset("data").readLongs(), id, 40_000);
                }
                for (int i = 0; i < 20; i++) {
                    Thread.yield();
                    assertThatThrownBy(() -> Hdf5File.open(absent))
                            .isInstanceOfSatisfying(
                                    Hdf5Exception.class,
                                    failure -> assertThat(failure.frames().getFirst())
                                            .contains(absent.toString()));
                }
            }
        }
    }

    static final class Closings implements Child.Program {
        private final Random random = new Random(7);

        @Override
        public void run(Path dir) throws Exception {
            Path plain = fileWith(dir.resolve("plain.h5"), ROWS, Storage.contiguous());
            Path packed = fileWith(dir.resolve("packed.h5"), ROWS, ZSTD);
            for (int round = 0; round < ROUNDS; round++) {
                for (Route route : List.of(Route.HYPERSLAB, Route.CHUNKS, Route.MAPPED, Route.STAGED)) {
                    Path path = route == Route.CHUNKS || (route != Route.MAPPED && round % 2 == 0) ? packed : plain;
                    closeDuring(path, route, false, false);
                    closeDuring(path, route, false, true);
                    if (route != Route.MAPPED) {
                        closeDuring(path, route, true, false);
                        closeDuring(path, route, true, true);
                    }
                }
                closeUnderAMappedSource(plain);
                closeUnderAnAppender(dir.resolve("log.h5"));
            }
            assertThat(Hdf5.openObjectCount()).isZero();
        }

        private void closeDuring(Path path, Route route, boolean writing, boolean closesArena) throws Exception {
            Arena arena = Arena.ofShared();
            MemorySegment memory = arena.allocateFrom(ValueLayout.JAVA_LONG, rows(0, ROWS));
            View view = View.of(memory, Datatype.INT64, Shape.of(ROWS));
            try (var file = writing ? Hdf5File.openWritable(path) : Hdf5File.open(path)) {
                Dataset data = via(route, file.dataset("data"));
                race(
                        writing ? () -> data.write(view) : () -> data.read(view),
                        closesArena ? () -> closeWhenFree(arena) : file::close);
            }
            if (!closesArena) {
                arena.close();
            }
            try (var file = Hdf5File.open(path)) {
                assertRows(file.dataset("data").readLongs(), 0, ROWS);
            }
        }

        /** The JDK refuses to close an arena while a native call is using it. */
        private static void closeWhenFree(Arena arena) {
            while (arena.scope().isAlive()) {
                try {
                    arena.close();
                } catch (IllegalStateException inUse) {
                    Thread.yield();
                }
            }
        }

        private void closeUnderAMappedSource(Path path) throws Exception {
            try (var source = Hdf5File.open(path);
                    var target = Hdf5File.createInMemory()) {
                View mapped = source.dataset("data").map();
                Dataset copy = target.write("copy", mapped);
                race(() -> copy.write(mapped), source::close);
                assertRows(copy.readLongs(), 0, ROWS);
            }
        }

        private void closeUnderAnAppender(Path path) throws Exception {
            var accepted = new AtomicLong();
            try (var file = Hdf5File.overwrite(path)) {
                Appender<View> appender = growing(file, "log", DEFLATED).appender();
                race(
                        () -> {
                            appender.append(View.of(rows(accepted.get(), 3000)));
                            accepted.addAndGet(3000);
                        },
                        file::close);
            }
            try (var file = Hdf5File.open(path)) {
                assertRows(file.dataset("log").readLongs(), 0, accepted.get());
            }
        }

        /** Repeats a transfer on another thread, and closes something at a random moment. */
        private void race(Runnable transfer, Runnable closing) throws Exception {
            var running = new CountDownLatch(1);
            Future<?> task = start(random.nextBoolean(), () -> {
                running.countDown();
                while (true) {
                    transfer.run();
                }
            });
            running.await();
            LockSupport.parkNanos(random.nextInt(4_000_000));
            closing.run();
            assertThatThrownBy(task::get)
                    .cause()
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("closed");
        }
    }

    private static Future<?> start(boolean virtual, Runnable work) {
        var task = new FutureTask<Void>(work, null);
        (virtual ? Thread.ofVirtual() : Thread.ofPlatform().daemon()).start(task);
        return task;
    }
}
