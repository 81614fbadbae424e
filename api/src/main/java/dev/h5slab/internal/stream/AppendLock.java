package dev.h5slab.internal.stream;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;

/**
 * A lock that is not reentrant, for one thread that takes it per row and others that come rarely. It costs one atomic
 * instruction where the JDK's locks cost two, because leaving wakes nobody: the first waiter polls instead.
 */
public final class AppendLock {
    private static final VarHandle HOLDER;
    private static final int SPINS = 100;
    private static final long POLL_NANOS = 50_000;

    static {
        try {
            HOLDER = MethodHandles.lookup().findVarHandle(AppendLock.class, "holder", long.class);
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    private final ReentrantLock waiters = new ReentrantLock();

    /** Sends everyone to the queue, so that a busy thread cannot keep the lock from a waiter. */
    private volatile boolean wanted;

    /** The id of the thread that holds the lock, or 0. */
    @SuppressWarnings("UnusedVariable") // Used through HOLDER.
    private long holder;

    public void take() {
        long self = Thread.currentThread().threadId();
        if (wanted || !HOLDER.compareAndSet(this, 0L, self)) {
            queue(self);
        }
    }

    private void queue(long self) {
        if ((long) HOLDER.getOpaque(this) == self) {
            throw new IllegalStateException(
                    "An appender, or its file, cannot be used from a record that it is appending");
        }
        boolean interrupted = false;
        waiters.lock();
        try {
            wanted = true;
            for (long tries = 0; !HOLDER.compareAndSet(this, 0L, self); tries++) {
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
        HOLDER.setRelease(this, 0L);
    }
}
