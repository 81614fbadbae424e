package dev.h5slab;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.exec.Scheduler;
import dev.h5slab.internal.stream.BatchBounds;
import dev.h5slab.internal.stream.ReadAhead;
import dev.h5slab.internal.transfer.Context;
import dev.h5slab.internal.transfer.Transfers;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.TransferOptions;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.view.View;
import java.lang.foreign.SegmentAllocator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

/** One run of a {@link Scan}: cuts the rows into batches at chunk boundaries, and reads them ahead. */
final class Batches implements Iterator<Scan.Batch> {
    private final Dataset dataset;
    private final TransferOptions options;
    private final Context context;
    private final Shape shape;
    private final Slice rows;
    private final BatchBounds bounds;
    private final boolean byColumn;
    private final UnaryOperator<View> lend;
    private final List<CompoundType.Member> buffers;
    private final ReadAhead<Map<String, View>> ahead;
    private long handedOut;

    Batches(
            Dataset source,
            Datatype type,
            boolean byColumn,
            Slice range,
            long wantedRows,
            SegmentAllocator memory,
            UnaryOperator<View> lend) {
        if (!type.isViewable()) {
            throw new IllegalArgumentException("A scan cannot hold " + type
                    + "; choose columns of fixed size, or read variable-length data with readValues");
        }
        this.options = source.options();
        this.shape = source.shape();
        this.rows = range.within(shape.length(0));
        this.byColumn = byColumn;
        this.lend = lend;
        this.buffers = byColumn ? ((CompoundType) type).members() : List.of(new CompoundType.Member("", 0, type));
        // No stream here: it would share its call sites with a caller's stream of records, and keep the JIT from them.
        long elementBytes = 0;
        for (CompoundType.Member buffer : buffers) {
            elementBytes += buffer.type().size();
        }
        long rowBytes = Math.max(1, Math.multiplyExact(shape.withLength(0, 1).elementCount(), elementBytes));
        long chunkRows = source.stored.info().chunk()[0];
        this.bounds =
                wantedRows > 0 ? BatchBounds.ofSize(rows, wantedRows) : BatchBounds.ofChunks(rows, chunkRows, rowBytes);
        long batchBytes = Math.multiplyExact(bounds.batchRows(), rowBytes);
        var scheduler = Scheduler.of(options);
        this.dataset = source;
        // The listener hears of whole batches, on the caller's thread.
        this.context = Context.quiet(scheduler);
        this.ahead = new ReadAhead<>(scheduler, bounds.count(), batchBytes, () -> allocate(memory), this::read);
    }

    private Map<String, View> allocate(SegmentAllocator memory) {
        var slot = new LinkedHashMap<String, View>();
        buffers.forEach(buffer ->
                slot.put(buffer.name(), View.allocate(buffer.type(), shape.withLength(0, bounds.batchRows()), memory)));
        return slot;
    }

    private Scan.Batch batch(Map<String, View> slot, long number, UnaryOperator<View> forReader) {
        Slice part = bounds.get(number);
        long size = part.count();
        var views = new LinkedHashMap<String, View>();
        slot.forEach((name, view) -> views.put(name, forReader.apply(view.slice(Slice.range(0, size)))));
        return new Scan.Batch(part.start(), size, byColumn ? null : views.get(""), views);
    }

    private void read(Map<String, View> slot, long number) {
        Scan.Batch batch = batch(slot, number, view -> view);
        // The other axes are spelled out, since they too may grow meanwhile.
        Selection selection = Selection.of(bounds.get(number)).within(shape);
        List<View> views = byColumn ? Dataset.asMembers(batch.columns) : List.of(batch.view());
        Transfers.read(dataset.stored, selection, views, options, context);
    }

    @Override
    public boolean hasNext() {
        return ahead.hasNext();
    }

    @Override
    public Scan.Batch next() {
        if (Thread.currentThread().isInterrupted()) {
            stop();
            throw new Hdf5Exception(
                    Hdf5Exception.Kind.INTERRUPTED, "The scan of " + dataset.path() + " was interrupted");
        }
        Scan.Batch batch = batch(ahead.next(), handedOut++, lend);
        long perRow = shape.withLength(0, 1).elementCount();
        options.progress()
                .ifPresent(progress -> progress.update(bounds.before(handedOut) * perRow, rows.count() * perRow));
        return batch;
    }

    void stop() {
        ahead.stop();
    }
}
