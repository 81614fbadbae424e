package dev.h5slab.internal.transfer;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.grid.Grid;
import dev.h5slab.internal.grid.Region;
import dev.h5slab.storage.TransferOptions;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Counts what a transfer has begun to move, cuts it into rounds between reports, and notices an interrupt. */
final class ProgressTracker {
    /** How much moves between two reports. */
    static final long REPORT_BYTES = 8 << 20;

    /** A guess at how much more an element of variable length holds than its pointer. */
    private static final long POINTER_WEIGHT = 32;

    private final @Nullable Thread caller;
    private final TransferOptions.@Nullable Progress listener;
    private final long total;
    private final long perReport;
    private long done;

    ProgressTracker(Request request, @Nullable Thread caller, TransferOptions.@Nullable Progress listener) {
        this.caller = caller;
        this.listener = listener;
        total = request.footprint.elementCount();
        perReport = Math.ceilDiv(
                REPORT_BYTES, request.bufferType.size() * (request.bufferType.isViewable() ? 1 : POINTER_WEIGHT));
    }

    boolean hasListener() {
        return listener != null;
    }

    boolean isFinished() {
        return done == total;
    }

    /** Returns the pieces up to the next report: at least one, and enough to keep the threads busy. */
    Iterator<List<Region>> round(Iterator<List<Region>> pieces, int threads) {
        return new Iterator<>() {
            private final long start = done;
            private long count;

            @Override
            public boolean hasNext() {
                boolean due = listener != null && done - start >= perReport && (threads == 1 || count >= 2L * threads);
                return !due && pieces.hasNext();
            }

            @Override
            public List<Region> next() {
                // The first piece always moves, so that an interrupted thread can still tidy up.
                if (done > 0) {
                    checkNotInterrupted();
                }
                List<Region> piece = pieces.next();
                count++;
                done += Grid.elementCount(piece);
                return piece;
            }
        };
    }

    void checkNotInterrupted() {
        if (caller != null && caller.isInterrupted()) {
            throw new Hdf5Exception(
                    Hdf5Exception.Kind.INTERRUPTED,
                    "The transfer was interrupted after " + done + " of " + total + " elements");
        }
    }

    /** Counts elements that moved without being cut into pieces. */
    void add(long elements) {
        done += elements;
    }

    /** Runs the caller's code, so no piece may be in flight and no lock held. */
    void report() {
        if (listener != null) {
            listener.update(done, total);
        }
    }
}
