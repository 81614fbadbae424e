package dev.h5slab.internal.transfer;

import static java.util.Objects.requireNonNull;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.file.Mapping;
import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.memory.Strides;
import dev.h5slab.internal.store.DatasetInfo;
import dev.h5slab.internal.store.StoredDataset;
import dev.h5slab.storage.Storage;
import dev.h5slab.view.View;
import java.lang.foreign.MemorySegment;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Copies from a mapping of the file, with no call to libhdf5. */
public final class MappedRoute {
    private static final long PIECE_BYTES = 512 << 10;

    private MappedRoute() {}

    static @Nullable String obstacle(Transfer transfer) {
        return transfer.writing ? "it only reads" : obstacle(transfer.dataset, transfer.info);
    }

    static @Nullable String obstacle(ObjectHandle dataset, DatasetInfo info) {
        Mapping mapping = dataset.file().mapping();
        if (mapping == null) {
            return "the file must be on disk, locked, without SWMR, and open for reading only in this whole process";
        }
        if (info.storage().layout() != Storage.Layout.CONTIGUOUS || !info.type().isViewable()) {
            return "the dataset must be contiguous, with elements of fixed size";
        }
        if (info.offset() < 0) {
            return "the dataset was never written";
        }
        MemorySegment bytes = mapping.bytes();
        if (bytes == null) {
            dataset.check();
            return "the file cannot be mapped, or was replaced since it was opened";
        }
        boolean inside = info.shape().elementCount()
                <= (bytes.byteSize() - info.offset()) / info.type().size();
        if (inside) {
            return null;
        }
        mapping.checkWhole();
        return "the dataset passes the end of the file";
    }

    /** Returns a view of the dataset's own bytes in the file. */
    public static View view(ObjectHandle dataset) {
        DatasetInfo info = new StoredDataset(dataset).info();
        String obstacle = obstacle(dataset, info);
        if (obstacle != null) {
            throw dataset.located(new Hdf5Exception(Hdf5Exception.Kind.UNSUPPORTED, "Cannot map: " + obstacle));
        }
        Mapping mapping = requireNonNull(dataset.file().mapping());
        long size = info.shape().elementCount() * info.type().size();
        mapping.checkWhole();
        return View.of(requireNonNull(mapping.bytes()).asSlice(info.offset(), size), info.type(), info.shape());
    }

    static void run(Transfer transfer) {
        DatasetInfo info = transfer.info;
        Mapping mapping = requireNonNull(transfer.dataset.file().mapping());
        MemorySegment file = requireNonNull(mapping.bytes());
        long[] strides = Strides.dense(info.shape().toArray(), info.type().size());
        Function<List<Port>, Round.Mover> movers =
                ports -> piece -> mapping.guard(() -> transfer.moveInBox(ports, piece, file, info.offset(), strides));
        Region slab = transfer.slab;
        if (slab != null
                && transfer.bytes() <= PIECE_BYTES
                && transfer.options.progress().isEmpty()) {
            movers.apply(transfer.ports).move(List.of(slab));
        } else {
            runInPieces(transfer, movers);
        }
    }

    private static void runInPieces(Transfer transfer, Function<List<Port>, Round.Mover> movers) {
        var pace = new Pace(transfer);
        long budget = Math.ceilDiv(PIECE_BYTES, transfer.bufferType.size());
        Region slab = transfer.slab;
        if (slab != null) {
            Iterator<List<Region>> pieces = Grid.pieces(slab, Grid.cells(slab, transfer.unit(), budget));
            Round.runAll(transfer, pace, pieces, transfer.options.parallelism(), movers);
        } else {
            Grid.forEachBatch(
                    transfer.selection,
                    Grid.WHOLE,
                    budget,
                    runs -> Round.runAll(transfer, pace, List.of(runs).iterator(), 1, movers));
        }
    }
}
