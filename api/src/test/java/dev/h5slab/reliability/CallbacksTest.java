package dev.h5slab.reliability;

import static dev.h5slab.Failures.assertFails;
import static dev.h5slab.reliability.Samples.DEFLATED;
import static dev.h5slab.reliability.Samples.PLAIN_CHUNKS;
import static dev.h5slab.reliability.Samples.assertRows;
import static dev.h5slab.reliability.Samples.fileWith;
import static dev.h5slab.reliability.Samples.growing;
import static dev.h5slab.reliability.Samples.rows;
import static dev.h5slab.reliability.Samples.via;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.error.Hdf5Exception.Kind;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Route;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.TransferOptions;
import dev.h5slab.type.Datatype;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** What a caller's own code, or an interrupt, can do in the middle of a transfer. */
class CallbacksTest {
    /** Enough for more than one progress report. */
    private static final int ROWS = 1_200_000;

    @TempDir
    static Path dir;

    @BeforeAll
    static void writeFiles() {
        fileWith(dir.resolve("plain.h5"), ROWS, Storage.contiguous());
        fileWith(dir.resolve("chunks.h5"), ROWS, PLAIN_CHUNKS);
    }

    private static Hdf5File open(Route route) {
        return Hdf5File.open(dir.resolve(route == Route.CHUNKS ? "chunks.h5" : "plain.h5"));
    }

    private static Dataset reporting(Hdf5File file, Route route, Runnable callback) {
        return file.dataset("data")
                .with(TransferOptions.defaults()
                        .withRoute(route)
                        .withParallelism(4)
                        .withProgress((_, _) -> callback.run()));
    }

    private static View target(Arena arena) {
        return View.allocate(Datatype.INT64, Shape.of(ROWS), arena);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "RANGES")
    void aListenersExceptionArrivesUnchangedAndNothingIsWrittenAfterIt(Route route) {
        var thrown = new ArithmeticException("mine");
        try (var file = open(route);
                Arena arena = Arena.ofConfined()) {
            View target = target(arena);
            Dataset data = reporting(file, route, () -> {
                throw thrown;
            });
            assertThatThrownBy(() -> data.read(target)).isSameAs(thrown);
            target.segment().fill((byte) 0);
            assertRows(file.dataset("data").readLongs(), 0, ROWS);
            assertThat(target.segment().mismatch(target(arena).segment())).isEqualTo(-1);
        }
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "RANGES")
    void aListenerThatClosesTheArenaEndsTheRead(Route route) {
        try (var file = open(route)) {
            Arena arena = Arena.ofConfined();
            var reports = new AtomicInteger();
            Dataset data = reporting(file, route, () -> {
                reports.incrementAndGet();
                arena.close();
            });
            assertThatIllegalStateException()
                    .isThrownBy(() -> data.read(target(arena)))
                    .withMessageContaining("closed");
            assertThat(reports).hasValue(1);
        }
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "RANGES")
    void aListenerThatClosesTheFileEndsTheRead(Route route) {
        try (var file = open(route);
                Arena arena = Arena.ofConfined()) {
            Dataset data = reporting(file, route, file::close);
            assertThatIllegalStateException()
                    .isThrownBy(() -> data.read(target(arena)))
                    .withMessageContaining("closed");
        }
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "RANGES")
    void anInterruptEndsTheReadAndLeavesTheFileUsable(Route route) {
        try (var file = open(route)) {
            Dataset data = reporting(file, route, Thread.currentThread()::interrupt);
            try {
                assertFails(Kind.INTERRUPTED, () -> Samples.readOffHeap(data));
            } finally {
                assertThat(Thread.interrupted()).isTrue();
            }
            assertRows(Samples.readOffHeap(via(route, data)), 0, ROWS);
        }
    }

    @Test
    void anExecutorIsNeverCalledOnTheThreadThatOwnsTheArena() throws InterruptedException {
        var callers = new LinkedBlockingQueue<Thread>();
        try (var file = open(Route.CHUNKS);
                Arena arena = Arena.ofConfined()) {
            View target = target(arena);
            file.dataset("data")
                    .with(TransferOptions.defaults()
                            .withRoute(Route.CHUNKS)
                            .withParallelism(2)
                            .withExecutor(task -> {
                                callers.add(Thread.currentThread());
                                Thread.ofPlatform().start(task);
                            }))
                    .read(target);
            assertRows(target.segment().toArray(JAVA_LONG), 0, ROWS);
        }
        assertThat(callers.take()).isNotSameAs(Thread.currentThread());
    }

    @Test
    void anInterruptedThreadStillMapsSyncsAndClosesWithEveryRow() {
        Path path = dir.resolve("interrupted.h5");
        try {
            try (var file = Hdf5File.create(path)) {
                growing(file, "log", DEFLATED).appender().append(View.of(rows(0, 300_000)));
                Thread.currentThread().interrupt();
                file.sync();
            }
            try (var file = open(Route.MAPPED)) {
                assertThat(file.dataset("data").map().getLong(5)).isEqualTo(Samples.at(5));
            }
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
        try (var file = Hdf5File.open(path)) {
            assertRows(file.dataset("log").readLongs(), 0, 300_000);
        }
    }
}
