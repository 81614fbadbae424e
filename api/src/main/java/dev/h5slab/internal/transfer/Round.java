package dev.h5slab.internal.transfer;

import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Runs pieces on the calling thread and on whichever helpers turn up. Helpers touch the caller's memory only between
 * the gate opening, after the last of the caller's code has run, and the owner having joined them.
 */
final class Round {
    /** Moves pieces, on one thread. */
    interface Mover extends AutoCloseable {
        void move(List<Region> piece);

        @Override
        default void close() {}
    }

    /** An executor that blocks its caller until a thread is free would otherwise wait for helpers that wait for it. */
    private static final long GATE_PATIENCE_MILLIS = 50;

    private final Thread owner = Thread.currentThread();
    private final CountDownLatch gate = new CountDownLatch(1);
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition idle = lock.newCondition();
    private final Pace pace;
    private final Iterator<List<Region>> pieces;

    private @Nullable Supplier<Mover> movers;
    private long allowance;
    private int helping;
    private @Nullable Throwable failure;

    private Round(Pace pace, Iterator<List<Region>> pieces, long allowance) {
        this.pace = pace;
        this.pieces = pieces;
        this.allowance = allowance;
    }

    /** Runs all pieces, on up to {@code threads} threads, in as many rounds as there are to be progress reports. */
    static void runAll(
            Transfer transfer,
            Pace pace,
            Iterator<List<Region>> pieces,
            int threads,
            Function<List<Port>, Mover> movers) {
        while (pieces.hasNext()) {
            List<Region> first = pieces.next();
            long elements = Grid.elementCount(first);
            long allowance = pace.hasListener()
                    ? Math.max(Pace.REPORT_BYTES / transfer.bufferType.size(), 2L * threads * elements)
                    : Long.MAX_VALUE;
            pace.begin(elements);
            new Round(pace, pieces, allowance - elements).run(transfer, first, pieces.hasNext() ? threads : 1, movers);
            pace.report();
        }
    }

    private void run(Transfer transfer, List<Region> first, int threads, Function<List<Port>, Mover> factory) {
        try {
            invite(transfer, threads - 1);
            List<Port> ports = transfer.ports.stream().map(Port::forWorkers).toList();
            Supplier<Mover> own = () -> factory.apply(ports);
            movers = own;
            gate.countDown();
            work(own, first);
        } finally {
            gate.countDown();
            join();
        }
        if (failure instanceof RuntimeException unchecked) {
            throw unchecked;
        }
        if (failure instanceof Error error) {
            throw error;
        }
    }

    private void invite(Transfer transfer, int helpers) {
        try {
            for (int i = 0; i < helpers; i++) {
                Workers.of(transfer.options).execute(this::help);
            }
        } catch (RejectedExecutionException busy) {
            // The owner does what no helper will.
        }
    }

    private void help() {
        try {
            if (owner.equals(Thread.currentThread()) || !gate.await(GATE_PATIENCE_MILLIS, TimeUnit.MILLISECONDS)) {
                return;
            }
        } catch (InterruptedException stopping) {
            Thread.currentThread().interrupt();
            return;
        }
        Supplier<Mover> factory;
        lock.lock();
        try {
            factory = movers;
            helping++;
        } finally {
            lock.unlock();
        }
        try {
            if (factory != null) {
                work(factory, null);
            }
        } finally {
            lock.lock();
            try {
                helping--;
                idle.signal();
            } finally {
                lock.unlock();
            }
        }
    }

    private void work(Supplier<Mover> factory, @Nullable List<Region> first) {
        try (Mover mover = factory.get()) {
            for (List<Region> piece = first != null ? first : claim(); piece != null; piece = claim()) {
                mover.move(piece);
            }
        } catch (RuntimeException | Error thrown) {
            lock.lock();
            try {
                failure = failure == null ? thrown : failure;
            } finally {
                lock.unlock();
            }
        }
    }

    private @Nullable List<Region> claim() {
        lock.lock();
        try {
            if (failure != null || allowance <= 0 || !pieces.hasNext()) {
                return null;
            }
            List<Region> piece = pieces.next();
            long elements = Grid.elementCount(piece);
            pace.begin(elements);
            allowance -= elements;
            return piece;
        } finally {
            lock.unlock();
        }
    }

    private void join() {
        lock.lock();
        try {
            movers = null;
            while (helping > 0) {
                idle.awaitUninterruptibly();
            }
        } finally {
            lock.unlock();
        }
    }
}
