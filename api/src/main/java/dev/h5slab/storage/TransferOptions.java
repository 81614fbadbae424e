package dev.h5slab.storage;

import static java.util.Objects.requireNonNull;

import dev.h5slab.type.Overflow;
import java.util.Optional;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * How reads and writes run. Immutable. Give them to one dataset with {@code Dataset.with}, or to a whole file with
 * {@link FileOptions#withTransfer}. Whatever the options, interrupting the calling thread cancels a long transfer.
 */
public final class TransferOptions {
    /**
     * Hears how far a transfer is. It runs on the calling thread, with no lock held and while no other thread touches
     * the caller's memory, so it may call anything.
     */
    @FunctionalInterface
    public interface Progress {
        /** Takes the elements moved so far, and in all. An exception ends the transfer and reaches the caller. */
        void update(long done, long total);
    }

    private static final TransferOptions DEFAULTS =
            new TransferOptions(Runtime.getRuntime().availableProcessors(), null, null, null, Overflow.THROW);

    private final int parallelism;
    private final @Nullable Executor executor;
    private final @Nullable Progress progress;
    private final @Nullable Route route;
    private final Overflow overflow;

    private TransferOptions(
            int parallelism,
            @Nullable Executor executor,
            @Nullable Progress progress,
            @Nullable Route route,
            Overflow overflow) {
        this.parallelism = parallelism;
        this.executor = executor;
        this.progress = progress;
        this.route = route;
        this.overflow = overflow;
    }

    /** Returns the options that use every core, let the planner choose, and throw on overflow. */
    public static TransferOptions defaults() {
        return DEFAULTS;
    }

    /** Limits the threads of one transfer, the caller's included. */
    public TransferOptions withParallelism(int threads) {
        if (threads < 1) {
            throw new IllegalArgumentException("The parallelism must be at least 1, not " + threads);
        }
        return new TransferOptions(threads, executor, progress, route, overflow);
    }

    /**
     * Takes helper threads from this executor. If it is busy or refuses, the calling thread does the work. Its {@code
     * execute} is called from another thread, so it may block.
     */
    public TransferOptions withExecutor(Executor helpers) {
        return new TransferOptions(parallelism, requireNonNull(helpers), progress, route, overflow);
    }

    /** Reports progress every few megabytes, and at the end. */
    public TransferOptions withProgress(Progress listener) {
        return new TransferOptions(parallelism, executor, requireNonNull(listener), route, overflow);
    }

    /**
     * Forces a route. A transfer that cannot take it throws {@link IllegalArgumentException} with the reason. It
     * applies to each part of a virtual dataset, and not to data of variable length, which has one route.
     */
    public TransferOptions withRoute(Route forced) {
        return new TransferOptions(parallelism, executor, progress, requireNonNull(forced), overflow);
    }

    /** Chooses what happens to numbers that do not fit. */
    public TransferOptions withOverflow(Overflow choice) {
        return new TransferOptions(parallelism, executor, progress, route, requireNonNull(choice));
    }

    /** Returns the most threads that one transfer uses. */
    public int parallelism() {
        return parallelism;
    }

    /** Returns the caller's executor; without one, helpers are daemon threads of h5slab's own. */
    public Optional<Executor> executor() {
        return Optional.ofNullable(executor);
    }

    /** Returns the progress listener. */
    public Optional<Progress> progress() {
        return Optional.ofNullable(progress);
    }

    /** Returns the forced route. */
    public Optional<Route> route() {
        return Optional.ofNullable(route);
    }

    /** Returns what happens to numbers that do not fit. */
    public Overflow overflow() {
        return overflow;
    }
}
