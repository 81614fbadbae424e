package dev.h5slab.internal.source;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.error.Hdf5Exception.Kind;
import dev.h5slab.internal.exec.Scheduler;
import dev.h5slab.internal.lib.Library;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.Future;
import java.util.concurrent.FutureTask;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The threads that call the sources of one open file. Their number bounds its connections, and since the caller only
 * waits for them, an interrupt ends its wait even where a source ignores interrupts.
 */
final class Fetcher {
    private static final long IDLE_SECONDS = 5;

    private final ThreadPoolExecutor threads;
    private final Set<FutureTask<?>> unfinished = ConcurrentHashMap.newKeySet();

    Fetcher(int connections) {
        // Not virtual threads: before JDK 24 a client that blocks in a synchronized method would hold up all others.
        threads = new ThreadPoolExecutor(
                connections,
                connections,
                IDLE_SECONDS,
                TimeUnit.SECONDS,
                new LinkedBlockingQueue<>(),
                Thread.ofPlatform().daemon().name("h5slab-fetch-", 1).factory());
        threads.allowCoreThreadTimeOut(true);
    }

    <T> Future<T> start(Callable<T> call) {
        var task = new FutureTask<>(call) {
            @Override
            protected void done() {
                unfinished.remove(this);
            }
        };
        unfinished.add(task);
        try {
            threads.execute(task);
        } catch (RejectedExecutionException closed) {
            task.cancel(false);
        }
        return task;
    }

    /** Waits for a task. Whatever a source threw comes as a failure of the kind IO, which nothing passes over. */
    static <T> T await(Future<T> task, String fileName) {
        Library.checkNotHeld();
        try {
            return Scheduler.awaitSlow(task);
        } catch (InterruptedException interrupt) {
            throw new Hdf5Exception(Kind.INTERRUPTED, "Interrupted while waiting for the file's bytes")
                    .at(fileName, null);
        } catch (CancellationException closed) {
            throw new IllegalStateException("The file " + fileName + " is closed", closed);
        } catch (ExecutionException failed) {
            if (failed.getCause() instanceof Error error) {
                throw error;
            }
            throw failure(Kind.IO, failed.getCause() instanceof Exception cause ? cause : failed, fileName);
        }
    }

    static Hdf5Exception failure(Kind kind, Exception cause, String fileName) {
        String said = cause instanceof FileSystemException withPath ? withPath.getReason() : cause.getMessage();
        String reason;
        if (said != null && cause instanceof IOException) {
            reason = said;
        } else {
            reason = switch (kind) {
                case NOT_FOUND -> "There is no such file";
                case FORBIDDEN -> "Access to the file is denied";
                default -> "The source failed (" + cause + ")";
            };
        }
        return new Hdf5Exception(kind, reason, List.of(), cause).at(fileName, null);
    }

    /** Ends every wait, and interrupts the sources. */
    void close() {
        // Cancelled before they are interrupted, or a waiter would take a source's complaint for a failed read.
        threads.shutdown();
        unfinished.forEach(task -> task.cancel(false));
        threads.shutdownNow();
    }
}
