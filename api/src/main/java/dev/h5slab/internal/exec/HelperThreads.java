package dev.h5slab.internal.exec;

import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.SynchronousQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The threads that help callers: ours, which are daemons and end when idle, or those of the caller's executor. */
final class HelperThreads {
    private static final long IDLE_SECONDS = 30;
    private static final int MOST_RELAYS = 64;
    private static final ThreadPoolExecutor OWN = own();

    /** Made on first use, since few programs have an executor of their own. */
    private static final class Relays {
        static final Executor POOL = new ThreadPoolExecutor(
                0, MOST_RELAYS, IDLE_SECONDS, TimeUnit.SECONDS, new SynchronousQueue<>(), daemons("h5slab-relay-"));
    }

    private HelperThreads() {}

    private static ThreadPoolExecutor own() {
        int size = Runtime.getRuntime().availableProcessors();
        var pool = new ThreadPoolExecutor(
                size, size, IDLE_SECONDS, TimeUnit.SECONDS, new LinkedBlockingQueue<>(), daemons("h5slab-worker-"));
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    /** Adds a thread for each helper that waits for a server, which would otherwise be missed by all other files. */
    static synchronized void resizeBy(int threads) {
        int size = OWN.getCorePoolSize() + threads;
        OWN.setMaximumPoolSize(Math.max(size, OWN.getCorePoolSize()));
        OWN.setCorePoolSize(size);
        OWN.setMaximumPoolSize(size);
    }

    private static ThreadFactory daemons(String prefix) {
        return Thread.ofPlatform()
                .daemon()
                .inheritInheritableThreadLocals(false)
                .name(prefix, 1)
                .factory();
    }

    /**
     * Asks for a thread to run {@code help}, which may come late or never, and runs {@code refused} if none will. A
     * caller's executor may block or call anything, so it is called from a thread that holds nothing.
     */
    static void invite(@Nullable Executor foreign, Runnable help, Runnable refused) {
        if (foreign == null) {
            offer(OWN, help, refused);
            return;
        }
        Runnable relay = () -> {
            Thread own = Thread.currentThread();
            // An executor that runs tasks on its caller has no thread to give.
            offer(foreign, () -> (own.equals(Thread.currentThread()) ? refused : help).run(), refused);
        };
        offer(Relays.POOL, relay, refused);
    }

    private static void offer(Executor executor, Runnable task, Runnable refused) {
        try {
            executor.execute(task);
        } catch (RuntimeException | OutOfMemoryError noThread) {
            refused.run();
        }
    }
}
