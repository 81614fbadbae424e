package dev.h5slab.internal.transfer;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.convert.Conversion;
import dev.h5slab.internal.convert.MisfitException;
import dev.h5slab.internal.memory.Strides;
import dev.h5slab.internal.store.DatasetInfo;
import dev.h5slab.internal.store.MappedElements;
import dev.h5slab.internal.store.StoredDataset;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.TransferOptions;
import dev.h5slab.view.View;
import java.lang.foreign.MemorySegment;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies from a mapping of the file, with no call to libhdf5. */
final class MappedRoute implements TransferRoute {
    private static final long PIECE_BYTES = 512 << 10;

    @Override
    public @Nullable String obstacle(Request request) {
        return request.writing ? "it only reads" : MappedElements.obstacle(request.dataset, request.info);
    }

    @Override
    public void run(Transfer transfer) {
        Request request = transfer.request;
        MappedElements elements = MappedElements.of(request.dataset, request.info);
        long[] strides = Strides.dense(request.info.shape().toArray(), request.bufferType.size());
        request.footprint.cut(
                request.info.chunk(),
                Math.ceilDiv(PIECE_BYTES, request.bufferType.size()),
                pieces -> transfer.move(
                        pieces,
                        request.options.parallelism(),
                        operands -> piece -> elements.read(() ->
                                transfer.moveInBox(operands, piece, elements.file(), elements.offset(), strides))));
    }

    /**
     * Reads a small slab at once, since preparing a transfer would cost more than the copy. Nothing can change a file
     * that is mapped, so it needs no lock. It declines whatever is unusual or wrong, which the long way then explains.
     *
     * @return whether the read was done
     */
    static boolean readSmall(StoredDataset dataset, Selection selection, View view, TransferOptions options) {
        DatasetInfo info = dataset.info();
        Shape whole = info.shape();
        List<Slice> slices = selection.slices().orElse(List.of());
        MemorySegment target = view.segment();
        if (info.offset() < 0
                || slices.size() != whole.rank()
                || options.route().isPresent()
                || options.progress().isPresent()
                || target.isReadOnly()
                || !target.scope().isAlive()
                || !target.isAccessibleBy(Thread.currentThread())) {
            return false;
        }
        long[] lengths = new long[slices.size()];
        long[] from = new long[slices.size()];
        long offset = info.offset();
        long pitch = info.type().size();
        long bytes = pitch;
        for (int axis = lengths.length - 1; axis >= 0; axis--) {
            Slice slice = slices.get(axis);
            if (slice.isOpenEnded() || slice.block() != 1 || slice.end() > whole.length(axis)) {
                return false;
            }
            lengths[axis] = slice.count();
            from[axis] = slice.stride() * pitch;
            offset += slice.start() * pitch;
            pitch *= whole.length(axis);
            bytes *= lengths[axis];
        }
        Placement place = bytes > 0 && Planner.isSmallPart(bytes, pitch) ? Placement.of(view, lengths) : null;
        if (place == null || MappedElements.obstacle(dataset, info) != null) {
            return false;
        }
        Strides.checkDistinct(lengths, place.strides(), view.type().size());
        Conversion conversion = Conversion.reading(info.type(), view.type(), options.overflow());
        MappedElements elements = MappedElements.of(dataset, info);
        long start = offset;
        try {
            elements.read(() ->
                    conversion.copy(elements.file(), start, from, target, place.origin(), place.strides(), lengths));
            dataset.checkIntact(false);
            return true;
        } catch (MisfitException | Hdf5Exception explainedTheLongWay) {
            return false;
        }
    }
}
