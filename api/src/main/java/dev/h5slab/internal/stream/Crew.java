package dev.h5slab.internal.stream;

import dev.h5slab.internal.transfer.Workers;
import dev.h5slab.storage.TransferOptions;
import java.util.ArrayDeque;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Starts jobs in order on a bounded number of helper threads. Whoever waits for a job also works, so everything gets
 * done even if the executor never runs anything.
 */
public final class Crew {
    private final Executor executor;
    private final int helpers;
    private final ArrayDeque<Job> queue = new ArrayDeque<>();
    private int busyHelpers;

    /** Work that runs once, or is withdrawn before it starts. */
    static final class Job {
        private final Runnable work;
        private final CompletableFuture<@Nullable Throwable> outcome = new CompletableFuture<>();

        private Job(Runnable work) {
            this.work = work;
        }

        private void run() {
            try {
                work.run();
                outcome.complete(null);
            } catch (RuntimeException | Error failure) {
                outcome.complete(failure);
            }
        }
    }

    public Crew(TransferOptions options, int helpers) {
        this.executor = Workers.of(options);
        this.helpers = helpers;
    }

    int helpers() {
        return helpers;
    }

    Job submit(Runnable work) {
        var job = new Job(work);
        synchronized (this) {
            queue.add(job);
            if (busyHelpers == helpers) {
                return job;
            }
            busyHelpers++;
        }
        try {
            executor.execute(this::help);
        } catch (RuntimeException | OutOfMemoryError _) {
            // The executor refuses or has no thread to give, so the job falls to whoever waits for it.
            synchronized (this) {
                busyHelpers--;
            }
        }
        return job;
    }

    private void help() {
        for (Job job = takeOrLeave(); job != null; job = takeOrLeave()) {
            job.run();
        }
    }

    private synchronized @Nullable Job takeOrLeave() {
        if (queue.isEmpty()) {
            busyHelpers--;
        }
        return queue.poll();
    }

    private synchronized @Nullable Job take() {
        return queue.poll();
    }

    /** Waits for a job, even through an interrupt, and returns what it threw. */
    @Nullable
    Throwable await(Job job) {
        while (!job.outcome.isDone()) {
            Job waiting = take();
            if (waiting == null) {
                break;
            }
            waiting.run();
        }
        return job.outcome.join();
    }

    /** Withdraws the jobs that have not started. */
    synchronized void withdraw() {
        queue.forEach(job -> job.outcome.complete(null));
        queue.clear();
    }
}
