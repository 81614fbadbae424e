package dev.h5slab.internal.store.copy;

import dev.h5slab.storage.TransferOptions;
import org.jspecify.annotations.Nullable;

/** Counts the elements of all datasets of a copy, for a listener. What was never written counts as moved. */
final class CopyProgress {
    private static final long REPORT_BYTES = 8 << 20;

    private final TransferOptions.@Nullable Progress listener;
    private double total;
    private double ofFinished;
    private double ofCurrent;
    private double unreportedBytes;

    CopyProgress(TransferOptions.@Nullable Progress listener) {
        this.listener = listener;
    }

    void expect(double elements) {
        total += elements;
    }

    /** Returns whether a report is due. */
    boolean add(double elements, double bytes) {
        ofCurrent += elements;
        unreportedBytes += bytes;
        return listener != null && unreportedBytes >= REPORT_BYTES;
    }

    void finishDataset(double elements) {
        ofFinished += elements;
        ofCurrent = 0;
    }

    /** Runs the caller's code, so no lock may be held. */
    void report() {
        unreportedBytes = 0;
        if (listener != null) {
            listener.update((long) Math.min(total, ofFinished + ofCurrent), (long) total);
        }
    }
}
