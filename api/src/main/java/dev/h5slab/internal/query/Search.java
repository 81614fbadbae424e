package dev.h5slab.internal.query;

import dev.h5slab.Dataset;
import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.exec.Scheduler;
import dev.h5slab.internal.memory.Buffer;
import dev.h5slab.internal.stream.ReadAhead;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.TransferOptions;
import dev.h5slab.type.Datatype;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The rows of a range that match a filter. Helpers read and test the batches that follow the one in use. */
public final class Search {
    private static final long USUAL_BYTES = 1 << 20;
    private static final long LARGEST_BYTES = 64 << 20;

    /** What a row may cost beyond its members: two keys, or a string. */
    private static final long KEY_BYTES = 8;

    private static final long STRING_BYTES = 64;

    private final Dataset dataset;
    private final RowFilter filter;
    private final Slice range;

    public Search(Dataset dataset, RowFilter filter, Slice range) {
        if (dataset.shape().rank() != 1) {
            throw new IllegalArgumentException("A condition needs a dataset of one dimension, but " + dataset.path()
                    + " has the shape " + dataset.shape());
        } else if (range.block() != 1) {
            throw new IllegalArgumentException("A condition takes a range with a step, not the blocks " + range);
        }
        this.dataset = dataset;
        this.filter = filter;
        this.range = range;
    }

    public long count() {
        try (Run run = run(List.of(), true)) {
            long count = 0;
            while (run.hasNext()) {
                count += run.next().matches().cardinality();
            }
            return count;
        }
    }

    public Selection selection() {
        try (Run run = run(List.of(), true)) {
            var parts = new ArrayList<long[]>();
            long count = 0;
            while (run.hasNext()) {
                parts.add(run.next().indexes());
                count += parts.getLast().length;
                if (count > Integer.MAX_VALUE - 8) {
                    throw new Hdf5Exception(
                            Hdf5Exception.Kind.LIMIT, "More rows match than a selection can list; search in ranges");
                }
            }
            long[] indexes = new long[(int) count];
            int at = 0;
            for (long[] part : parts) {
                System.arraycopy(part, 0, indexes, at, part.length);
                at += part.length;
            }
            boolean adjacent = at > 0 && indexes[at - 1] - indexes[0] == at - 1;
            return adjacent ? Selection.of(Slice.range(indexes[0], indexes[0] + at)) : Selection.indexes(indexes);
        }
    }

    /** Returns the type of the rows in batches that also hold some members, or null if they need no view. */
    public @Nullable Datatype rowType(List<ColumnPath> members) {
        var paths = new ArrayList<>(filter.fixedColumns());
        paths.addAll(members);
        if (paths.isEmpty()) {
            return null;
        }
        Datatype stored = dataset.type();
        Datatype part = ColumnPath.part(stored, paths);
        // The whole of a row needs no conversion, which is cheaper than leaving out a little.
        return stored.isViewable() && 2 * part.size() >= stored.size() ? stored : part;
    }

    /**
     * Starts on the rows that the dataset has now.
     *
     * @param closed whether the caller is sure to close the run, and to use no batch after that
     */
    public Run run(List<ColumnPath> members, boolean closed) {
        return new Run(rowType(members), closed);
    }

    /** One pass. A batch is valid until the next is asked for. */
    public final class Run implements Iterator<RowBatch>, AutoCloseable {
        private final List<Buffer> buffers = new ArrayList<>();
        private final Slice rows = range.within(dataset.shape().length(0));
        private final long batchRows;

        /** The rows that the first batch lacks, so that the second starts with a chunk. */
        private final long lead;

        private final ReadAhead<RowBatch> ahead;
        private long handedOut;

        private Run(@Nullable Datatype type, boolean pooled) {
            long rowBytes = Math.max(filter.readsStrings() ? STRING_BYTES : KEY_BYTES, type == null ? 0 : type.size());
            long chunkRows = dataset.storage()
                    .chunkShape()
                    .map(chunk -> Math.ceilDiv(chunk.length(0), rows.stride()))
                    .orElse(1L);
            long whole = chunkRows > LARGEST_BYTES / rowBytes
                    ? Math.max(1, LARGEST_BYTES / rowBytes)
                    : chunkRows * Math.max(1, USUAL_BYTES / (chunkRows * rowBytes));
            batchRows = Math.clamp(rows.count(), 1, whole);
            lead = rows.stride() == 1 && batchRows < rows.count() && batchRows % chunkRows == 0
                    ? rows.start() % chunkRows
                    : 0;
            long count = Math.ceilDiv(rows.count() + lead, batchRows);
            TransferOptions options = dataset.options();
            Dataset source = dataset.with(quiet(options).withParallelism(count == 1 ? options.parallelism() : 1));
            ahead = new ReadAhead<>(
                    Scheduler.of(options),
                    count,
                    batchRows * rowBytes,
                    () -> new RowBatch(source, type == null ? null : allocate(type, pooled), (int) batchRows),
                    (batch, number) -> batch.fill(
                            Slice.of(
                                    rows.start() + before(number) * rows.stride(),
                                    rows.stride(),
                                    before(number + 1) - before(number),
                                    1),
                            filter));
        }

        private View allocate(Datatype type, boolean pooled) {
            if (!pooled) {
                return View.allocate(type, Shape.of(batchRows), Arena.ofAuto());
            }
            buffers.add(Buffer.take(batchRows * type.size()));
            return View.of(buffers.getLast().segment(), type, Shape.of(batchRows));
        }

        private long before(long batch) {
            return Math.clamp(batch * batchRows - lead, 0, rows.count());
        }

        @Override
        public boolean hasNext() {
            return ahead.hasNext();
        }

        @Override
        public RowBatch next() {
            if (Thread.currentThread().isInterrupted()) {
                throw new Hdf5Exception(
                        Hdf5Exception.Kind.INTERRUPTED, "The search of " + dataset.path() + " was interrupted");
            }
            RowBatch batch = ahead.next();
            handedOut++;
            dataset.options().progress().ifPresent(progress -> progress.update(before(handedOut), rows.count()));
            return batch;
        }

        @Override
        public void close() {
            ahead.stop();
            buffers.forEach(Buffer::close);
            buffers.clear();
        }
    }

    /** The caller's options less the progress listener, which hears of whole batches on the caller's thread. */
    public static TransferOptions quiet(TransferOptions options) {
        TransferOptions quiet = TransferOptions.defaults()
                .withParallelism(options.parallelism())
                .withOverflow(options.overflow());
        quiet = options.executor().map(quiet::withExecutor).orElse(quiet);
        return options.route().map(quiet::withRoute).orElse(quiet);
    }
}
