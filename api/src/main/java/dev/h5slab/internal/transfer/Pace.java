package dev.h5slab.internal.transfer;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.storage.TransferOptions;
import org.jspecify.annotations.Nullable;

/** Counts what a transfer has moved, tells the listener, and notices an interrupt. */
final class Pace {
    /** How much moves between two reports. */
    static final long REPORT_BYTES = 8 << 20;

    private final Thread owner = Thread.currentThread();
    private final TransferOptions.@Nullable Progress listener;
    private final long total;
    private long done;

    Pace(Transfer transfer) {
        listener = transfer.options.progress().orElse(null);
        total = transfer.elementCount;
    }

    boolean hasListener() {
        return listener != null;
    }

    /** Counts a piece that is about to move. The first always may, so that an interrupted thread can still tidy up. */
    void begin(long elements) {
        if (done > 0 && owner.isInterrupted()) {
            throw new Hdf5Exception(
                    Hdf5Exception.Kind.INTERRUPTED,
                    "The transfer was interrupted after " + done + " of " + total + " elements");
        }
        done += elements;
    }

    /** Runs the caller's code, so no piece may be in flight. */
    void report() {
        if (listener != null) {
            listener.update(done, total);
        }
    }
}
