package dev.h5slab.internal.transfer;

import dev.h5slab.storage.TransferOptions;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/** The threads that help callers. They are daemons, and end after a while without work. */
public final class Workers {
    private static final long IDLE_SECONDS = 30;
    private static final Executor POOL = pool();

    private Workers() {}

    private static Executor pool() {
        int size = Runtime.getRuntime().availableProcessors();
        var factory = Thread.ofPlatform()
                .daemon()
                .inheritInheritableThreadLocals(false)
                .name("h5slab-worker-", 1)
                .factory();
        var pool = new ThreadPoolExecutor(
                size, size, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), factory);
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    /** Returns the caller's executor, or else ours. It may be busy for long, so never wait for a task to start. */
    public static Executor of(TransferOptions options) {
        return options.executor().orElse(POOL);
    }
}
