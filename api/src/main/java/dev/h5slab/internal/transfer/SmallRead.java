package dev.h5slab.internal.transfer;

import static java.util.Objects.requireNonNull;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.convert.Conversion;
import dev.h5slab.internal.convert.MisfitException;
import dev.h5slab.internal.file.Mapping;
import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.memory.Strides;
import dev.h5slab.internal.store.DatasetInfo;
import dev.h5slab.internal.store.StoredDataset;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.TransferOptions;
import dev.h5slab.view.View;
import java.lang.foreign.MemorySegment;
import java.util.List;

/**
 * A short cut to the mapped route for a small slab, where preparing a {@link Transfer} costs more than the copy. It
 * declines whatever is unusual or wrong, and leaves that to be handled, or explained, the long way.
 */
final class SmallRead {
    private SmallRead() {}

    /** Returns whether the read was done. */
    static boolean attempt(
            ObjectHandle dataset, Mapping mapping, Selection selection, View view, TransferOptions options) {
        DatasetInfo info = new StoredDataset(dataset).info();
        Shape whole = info.shape();
        List<Slice> slices = selection.slices().orElse(List.of());
        int rank = slices.size();
        if (info.offset() < 0
                || rank != whole.rank()
                || options.route().isPresent()
                || options.progress().isPresent()
                || !isUsable(view.segment())) {
            return false;
        }
        Shape shape = view.shape();
        long[] viewStrides = view.byteStrides();
        long[] lengths = new long[rank];
        long[] from = new long[rank];
        long[] to = new long[rank];
        long offset = info.offset();
        long pitch = info.type().size();
        long bytes = pitch;
        int next = viewStrides.length - 1;
        for (int axis = rank - 1; axis >= 0; axis--) {
            Slice slice = slices.get(axis);
            if (slice.isOpenEnded() || slice.block() != 1 || slice.end() > whole.length(axis)) {
                return false;
            }
            lengths[axis] = slice.count();
            if (next >= 0 && shape.length(next) == lengths[axis]) {
                to[axis] = viewStrides[next--];
            } else if (lengths[axis] != 1) {
                return false;
            }
            from[axis] = slice.stride() * pitch;
            offset += slice.start() * pitch;
            pitch *= whole.length(axis);
            bytes *= lengths[axis];
        }
        boolean small = bytes > 0 && bytes < Math.min(Planner.SMALL_READ, pitch);
        if (next >= 0 || shape.isNull() || !small || MappedRoute.obstacle(dataset, info) != null) {
            return false;
        }
        Strides.checkDistinct(lengths, to, view.type().size());
        Conversion conversion = Conversion.reading(info.type(), view.type(), options.overflow());
        MemorySegment file = requireNonNull(mapping.bytes());
        long start = offset;
        try {
            mapping.guard(() -> conversion.copy(file, start, from, view.segment(), view.origin(), to, lengths));
            mapping.checkNeverTruncated();
            return true;
        } catch (MisfitException | Hdf5Exception explainedTheLongWay) {
            return false;
        }
    }

    private static boolean isUsable(MemorySegment target) {
        return !target.isReadOnly() && target.scope().isAlive() && target.isAccessibleBy(Thread.currentThread());
    }
}
