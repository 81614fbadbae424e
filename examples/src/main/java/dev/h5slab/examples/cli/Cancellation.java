package dev.h5slab.examples.cli;

import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;

/** Turns Ctrl-C and a request to terminate into an interrupt, and holds the exit back while the work tidies up. */
final class Cancellation {
    private static final long PATIENCE_SECONDS = 20;

    private Cancellation() {}

    /** Returns false if the work was cancelled, in which case its failure is no news. */
    static boolean run(Runnable work) {
        Thread worker = Thread.currentThread();
        var ended = new CountDownLatch(1);
        var hook = new Thread(() -> {
            worker.interrupt();
            try {
                boolean _ = ended.await(PATIENCE_SECONDS, TimeUnit.SECONDS);
            } catch (InterruptedException impatient) {
                Thread.currentThread().interrupt();
            }
        });
        Runtime.getRuntime().addShutdownHook(hook);
        try {
            work.run();
            return true;
        } catch (RuntimeException failure) {
            if (!remove(hook)) {
                return false;
            }
            throw failure;
        } finally {
            remove(hook);
            ended.countDown();
        }
    }

    /** Returns false if it is too late, since the exit has begun. */
    private static boolean remove(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
            return true;
        } catch (IllegalStateException exiting) {
            return false;
        }
    }
}
