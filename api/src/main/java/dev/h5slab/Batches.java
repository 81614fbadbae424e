package dev.h5slab;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.exec.Scheduler;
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
    private static final long USUAL_BYTES = 1 << 20;
    private static final long LARGEST_BYTES = 256 << 20;

    private final Dataset dataset;
    private final TransferOptions options;
    private final Context context;
    private final Shape shape;
    private final Slice rows;
    private final boolean byColumn;
    private final UnaryOperator<View> lend;
    private final List<CompoundType.Member> buffers;
    private final long batchRows;

    /** The rows that the first batch lacks, so that the second starts with a chunk. */
    private final long lead;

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
        long elementBytes =
                buffers.stream().mapToLong(buffer -> buffer.type().size()).sum();
        long rowBytes = Math.max(1, Math.multiplyExact(shape.withLength(0, 1).elementCount(), elementBytes));
        long chunkRows = source.stored.info().chunk()[0];
        this.batchRows = Math.min(
                wantedRows > 0 ? wantedRows : usualRows(Math.ceilDiv(chunkRows, rows.stride()), rowBytes),
                Math.max(1, rows.count()));
        boolean aligned = wantedRows == 0 && rows.stride() == 1 && batchRows < rows.count();
        this.lead = aligned && batchRows % chunkRows == 0 ? rows.start() % chunkRows : 0;
        long count = Math.ceilDiv(rows.count() + lead, batchRows);
        long batchBytes = Math.multiplyExact(batchRows, rowBytes);
        var scheduler = Scheduler.of(options);
        this.dataset = source;
        // The listener hears of whole batches, on the caller's thread.
        this.context = Context.quiet(scheduler);
        this.ahead = new ReadAhead<>(scheduler, count, batchBytes, () -> allocate(memory), this::read);
    }

    private static long usualRows(long rowsPerChunk, long rowBytes) {
        return rowsPerChunk > LARGEST_BYTES / rowBytes
                ? Math.max(1, LARGEST_BYTES / rowBytes)
                : rowsPerChunk * Math.max(1, USUAL_BYTES / (rowsPerChunk * rowBytes));
    }

    private Map<String, View> allocate(SegmentAllocator memory) {
        var slot = new LinkedHashMap<String, View>();
        buffers.forEach(buffer ->
                slot.put(buffer.name(), View.allocate(buffer.type(), shape.withLength(0, batchRows), memory)));
        return slot;
    }

    /** The number of rows before a batch. */
    private long before(long batch) {
        return Math.clamp(batch * batchRows - lead, 0, rows.count());
    }

    private Scan.Batch batch(Map<String, View> slot, long number, UnaryOperator<View> forReader) {
        long size = before(number + 1) - before(number);
        var views = new LinkedHashMap<String, View>();
        slot.forEach((name, view) -> views.put(name, forReader.apply(view.slice(Slice.range(0, size)))));
        long firstRow = rows.start() + before(number) * rows.stride();
        return new Scan.Batch(firstRow, size, byColumn ? null : views.get(""), views);
    }

    private void read(Map<String, View> slot, long number) {
        Scan.Batch batch = batch(slot, number, view -> view);
        // The other axes are spelled out, since they too may grow meanwhile.
        Selection selection = Selection.of(Slice.of(batch.firstRow(), rows.stride(), batch.size(), 1))
                .within(shape);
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
        options.progress().ifPresent(progress -> progress.update(before(handedOut) * perRow, rows.count() * perRow));
        return batch;
    }

    void stop() {
        ahead.stop();
    }
}
