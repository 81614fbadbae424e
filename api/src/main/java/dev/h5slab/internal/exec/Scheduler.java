package dev.h5slab.internal.exec;

import dev.h5slab.storage.TransferOptions;
import java.util.ArrayDeque;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.Condition;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Runs the tasks of one transfer, scan or appender on a bounded number of helpers. Whoever waits for a task that has
 * not started runs it, so all gets done even if no helper ever comes. A waiting thread runs only this scheduler's
 * tasks, and never those of a pool that it belongs to.
 */
public final class Scheduler {
    /** Work that runs once, or is cancelled before it starts. */
    public static final class Task {
        private final Runnable work;
        private boolean done;
        private @Nullable Throwable failure;

        private Task(Runnable work) {
            this.work = work;
        }
    }

    /** The scheduler that this thread is a helper of. */
    private static final ThreadLocal<Scheduler> HELPING = new ThreadLocal<>();

    private final AtomicInteger interruptedWaiters = new AtomicInteger();
    private final ReentrantLock lock = new ReentrantLock();
    private final Condition changed = lock.newCondition();
    private final ArrayDeque<Task> waiting = new ArrayDeque<>();
    private final @Nullable Executor executor;
    private final int helpers;
    private int invited;

    /** Takes helpers from the executor, or our own if it is null. The threads include the caller's. */
    public Scheduler(@Nullable Executor executor, int threads) {
        this.executor = executor;
        this.helpers = threads - 1;
    }

    public static Scheduler of(TransferOptions options) {
        return new Scheduler(options.executor().orElse(null), options.parallelism());
    }

    public int helpers() {
        return helpers;
    }

    /** Queues a task behind the others. */
    public Task submit(Runnable work) {
        return enqueue(work, false);
    }

    /** Queues a share of work that has begun, which goes before any that has not. */
    Task share(Runnable work) {
        return enqueue(work, true);
    }

    private Task enqueue(Runnable work, boolean first) {
        var task = new Task(work);
        lock.lock();
        try {
            if (first) {
                waiting.addFirst(task);
            } else {
                waiting.addLast(task);
            }
            changed.signalAll();
            if (invited == helpers) {
                return task;
            }
            invited++;
        } finally {
            lock.unlock();
        }
        HelperThreads.invite(executor, this::help, this::leave);
        return task;
    }

    /** Tells a helper that waits for long, as for a server, that an interrupted thread is waiting for it in turn. */
    public static boolean isWaiterInterrupted() {
        Scheduler helped = HELPING.get();
        return helped != null && helped.interruptedWaiters.get() > 0;
    }

    private void help() {
        HELPING.set(this);
        lock.lock();
        try {
            while (!waiting.isEmpty()) {
                runNext();
            }
            invited--;
        } finally {
            lock.unlock();
            HELPING.remove();
        }
    }

    private void leave() {
        lock.lock();
        try {
            invited--;
        } finally {
            lock.unlock();
        }
    }

    /** Needs the lock, and gives it up while the task runs. */
    @SuppressWarnings("LockNotBeforeTry")
    private void runNext() {
        Task task = waiting.remove();
        lock.unlock();
        try {
            task.work.run();
        } catch (RuntimeException | Error thrown) {
            task.failure = thrown;
        } finally {
            lock.lock();
            task.done = true;
            changed.signalAll();
        }
    }

    /**
     * Runs queued tasks until this one is done, even through an interrupt, and returns what it threw. The caller must
     * hold no lock that a task could need.
     */
    public @Nullable Throwable await(Task task) {
        return await(task, true);
    }

    /** With {@code working} false the task must have started, or been cancelled. */
    @Nullable
    Throwable await(Task task, boolean working) {
        lock.lock();
        try {
            while (!task.done) {
                if (working && !waiting.isEmpty()) {
                    runNext();
                } else {
                    awaitChange();
                }
            }
            return task.failure;
        } finally {
            lock.unlock();
        }
    }

    @SuppressWarnings("WaitNotInLoop") // its caller has the loop
    private void awaitChange() {
        if (Thread.currentThread().isInterrupted()) {
            interruptedWaiters.incrementAndGet();
            changed.awaitUninterruptibly();
            interruptedWaiters.decrementAndGet();
            return;
        }
        try {
            changed.await();
        } catch (InterruptedException interrupt) {
            Thread.currentThread().interrupt();
        }
    }

    /** Withdraws a task, unless it has started. */
    public void cancel(Task task) {
        lock.lock();
        try {
            task.done |= waiting.remove(task);
        } finally {
            lock.unlock();
        }
    }

    /** Throws what a task threw, if anything. */
    public static void rethrow(@Nullable Throwable failure) {
        if (failure instanceof Error error) {
            throw error;
        }
        if (failure != null) {
            throw (RuntimeException) failure;
        }
    }
}
