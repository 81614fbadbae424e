package dev.h5slab.internal.store;

import dev.h5slab.internal.grid.Grid;
import dev.h5slab.internal.grid.Region;
import dev.h5slab.internal.lib.H5D;
import dev.h5slab.internal.lib.H5F;
import dev.h5slab.internal.memory.Buffer;
import dev.h5slab.space.Selection;
import dev.h5slab.storage.Storage;
import java.util.Iterator;
import java.util.List;

/**
 * Keeps deleted data from showing in a contiguous dataset. libhdf5 finds it space at its first write, and clears that
 * only if it has a fill value. We clear what lay inside the file before, unless the write replaces all of it.
 */
public final class FirstWrite {
    private static final long BATCH_BYTES = 1 << 20;

    private final StoredDataset dataset;
    private final long fileSize;

    private FirstWrite(StoredDataset dataset) {
        this.dataset = dataset;
        this.fileSize =
                dataset.handle().use(_ -> H5F.size(dataset.handle().file().id()));
    }

    /**
     * Runs a write to any dataset. Needs the exclusive lock.
     *
     * @param whole whether it sets every byte that can be read, and keeps the lock until it has
     */
    public static void guard(StoredDataset dataset, boolean whole, Runnable write) {
        DatasetInfo info = dataset.info();
        boolean filled = info.hasFill() && !info.mayLeaveHoles();
        if (info.storage().layout() != Storage.Layout.CONTIGUOUS
                || filled
                || dataset.state.allocated
                || dataset.storedBytes() > 0) {
            dataset.state.allocated = true;
            write.run();
        } else if (whole) {
            new FirstWrite(dataset).clearIfItFails(write);
        } else {
            var first = new FirstWrite(dataset);
            first.clearIfItFails(() -> {
                first.clear(1);
                first.clearReused();
            });
            write.run();
        }
    }

    private void clearIfItFails(Runnable write) {
        // Nothing could be cleared once the file is closed.
        try (var _ = CloseBarrier.raise(dataset)) {
            try {
                write.run();
            } catch (RuntimeException | Error failure) {
                try {
                    clearReused();
                } catch (RuntimeException alsoFailed) {
                    failure.addSuppressed(alsoFailed);
                }
                throw failure;
            }
        }
    }

    private void clearReused() {
        long offset = dataset.handle().use(object -> H5D.offset(object.id()));
        if (offset >= 0 && offset < fileSize) {
            long elementBytes = dataset.storedBytes() / dataset.info().shape().elementCount();
            clear(Math.ceilDiv(fileSize - offset, elementBytes));
        }
    }

    /** Clears at least so many of the first elements. */
    private void clear(long count) {
        DatasetInfo info = dataset.info();
        Region all = Region.of(Selection.all().within(info.shape()).slices().orElseThrow());
        long batch = Math.clamp(BATCH_BYTES / info.type().size(), 1, count);
        Iterator<List<Region>> pieces = Grid.pieces(all, Grid.cells(all, Grid.ones(all.rank()), batch));
        var store = new ElementStore(dataset, info.type(), true);
        try (Buffer buffer = Buffer.take(0)) {
            for (long done = 0; done < count && pieces.hasNext(); ) {
                List<Region> piece = pieces.next();
                info.prefill(
                        buffer.resize(Grid.elementCount(piece) * info.type().size()));
                store.write(piece, buffer.segment());
                done += Grid.elementCount(piece);
            }
        }
    }
}
