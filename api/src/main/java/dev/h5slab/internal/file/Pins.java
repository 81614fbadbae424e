package dev.h5slab.internal.file;

import dev.h5slab.internal.lib.Library;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Counts the transfers that keep a file from eviction while they do not hold the library's lock. */
public final class Pins {
    /** Keeps a file from eviction until it is closed. */
    public static final class Pin implements AutoCloseable {
        static final Pin NONE = new Pin(null);

        private @Nullable Pins pins;

        private Pin(@Nullable Pins pins) {
            this.pins = pins;
        }

        @Override
        public void close() {
            Pins held = pins;
            if (held != null) {
                pins = null;
                held.count.decrementAndGet();
            }
        }
    }

    private static final int EVICTING = -1;

    private final AtomicInteger count = new AtomicInteger();

    Pins() {}

    /** Waits for an eviction that is under way. It needs no lock. */
    Pin take() {
        while (true) {
            int now = count.get();
            if (now == EVICTING) {
                Library.lock().close();
            } else if (count.compareAndSet(now, now + 1)) {
                return new Pin(this);
            }
        }
    }

    boolean areNone() {
        return count.get() == 0;
    }

    /** Keeps pins off until {@link #endEviction} in the same hold of the lock. Returns false if there is one. */
    boolean startEviction() {
        return count.compareAndSet(0, EVICTING);
    }

    void endEviction() {
        count.set(0);
    }
}
