package dev.h5slab.internal.stream;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A lock that is not reentrant, for one thread that takes it per row and others that come rarely. It costs one atomic
 * instruction where the JDK's locks cost two, because leaving wakes nobody: the first waiter polls instead.
 */
public final class Turn {
    private static final VarHandle TAKEN;
    private static final int SPINS = 100;
    private static final long POLL_NANOS = 50_000;

    static {
        try {
            TAKEN = MethodHandles.lookup().findVarHandle(Turn.class, "taken", boolean.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    private final ReentrantLock waiters = new ReentrantLock();

    /** Sends everyone to the queue, so that a busy thread cannot keep the turn from a waiter. */
    private volatile boolean wanted;

    @SuppressWarnings("UnusedVariable") // Used through TAKEN.
    private boolean taken;

    public void take() {
        if (wanted || !TAKEN.compareAndSet(this, false, true)) {
            queue();
        }
    }

    private void queue() {
        boolean interrupted = false;
        waiters.lock();
        try {
            wanted = true;
            for (long tries = 0; !TAKEN.compareAndSet(this, false, true); tries++) {
                if (tries < SPINS) {
                    Thread.onSpinWait();
                } else {
                    interrupted |= Thread.interrupted();
                    LockSupport.parkNanos(POLL_NANOS);
                }
            }
            wanted = false;
        } finally {
            waiters.unlock();
        }
        if (interrupted) {
            Thread.currentThread().interrupt();
        }
    }

    public void leave() {
        TAKEN.setRelease(this, false);
    }
}
