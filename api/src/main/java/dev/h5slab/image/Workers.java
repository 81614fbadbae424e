package dev.h5slab.image;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.exec.ParallelLoop;
import dev.h5slab.internal.exec.Scheduler;
import dev.h5slab.storage.TransferOptions;
import java.util.Iterator;
import java.util.function.Supplier;

/** The threads of one bulk operation, which an interrupt of the thread that began it cancels. */
final class Workers {
    private final Thread caller = Thread.currentThread();
    private final Scheduler scheduler;

    Workers(TransferOptions options) {
        this(Scheduler.of(options));
    }

    private Workers(Scheduler scheduler) {
        this.scheduler = scheduler;
    }

    /** Returns more threads, for work that mostly waits for a server. */
    Workers widened(int threads) {
        return new Workers(scheduler.widened(threads));
    }

    int threads() {
        return scheduler.helpers() + 1;
    }

    /** Hands each number from 0 up to {@code count} to the worker of one thread. */
    void run(int count, Supplier<? extends ParallelLoop.Worker<Integer>> workers) {
        if (count == 0) {
            return;
        }
        Iterator<Integer> numbers = new Iterator<>() {
            private int next;

            @Override
            public boolean hasNext() {
                return next < count;
            }

            @Override
            public Integer next() {
                checkNotInterrupted();
                return next++;
            }
        };
        ParallelLoop.run(scheduler, Math.min(count, threads()), false, numbers, workers);
    }

    void checkNotInterrupted() {
        if (caller.isInterrupted()) {
            throw new Hdf5Exception(Hdf5Exception.Kind.INTERRUPTED, "The work on the image was interrupted");
        }
    }
}
