package dev.h5slab.internal.stream;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.exec.Scheduler;
import dev.h5slab.internal.store.ChunkAudit;
import dev.h5slab.internal.store.ChunkStore;
import dev.h5slab.internal.store.DatasetInfo;
import dev.h5slab.internal.store.Pointer;
import dev.h5slab.internal.store.References;
import dev.h5slab.internal.store.StoredDataset;
import dev.h5slab.internal.transfer.Context;
import dev.h5slab.internal.transfer.Transfers;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.TransferOptions;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.Overflow;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The growing end of a dataset. It remembers the first failure, and stores nothing after it. */
public final class AppendTarget {
    /** Smaller chunks are not worth a task and a buffer each. */
    private static final long SMALLEST_ENCODED_CHUNK = 4096;

    private final StoredDataset dataset;
    private final DatasetInfo info;
    private final Overflow overflow;
    private final int axis;
    private final Datatype type;
    private final Scheduler scheduler;
    private volatile @Nullable Throwable failure;

    /** Takes elements of {@code type}: the stored one, or the part of it that is written. */
    public AppendTarget(StoredDataset dataset, int axis, Datatype type, TransferOptions options) {
        dataset.checkWritable();
        this.info = dataset.info();
        if (axis < 0 || axis >= info.shape().rank()) {
            throw new IllegalArgumentException("The shape " + info.shape() + " has no axis " + axis);
        }
        if (info.storage().layout() != Storage.Layout.CHUNKED
                || info.shape().length(axis) == info.maxShape().length(axis)) {
            throw new IllegalArgumentException("The dataset " + dataset.handle().path() + " cannot grow along axis "
                    + axis + "; create it with Storage.chunked().unlimited(" + axis + ")");
        }
        ChunkAudit.beforeAppend(dataset, axis);
        this.dataset = dataset;
        this.overflow = options.overflow();
        this.axis = axis;
        this.type = type;
        this.scheduler = Scheduler.of(options);
    }

    /** Returns the first unlimited axis, or else the first that can grow, or else 0. */
    public static int growingAxis(DatasetInfo info) {
        Shape max = info.maxShape();
        return IntStream.concat(
                        IntStream.range(0, max.rank()).filter(k -> max.length(k) == Shape.UNLIMITED),
                        IntStream.range(0, max.rank())
                                .filter(k -> max.length(k) > info.shape().length(k)))
                .findFirst()
                .orElse(0);
    }

    int axis() {
        return axis;
    }

    Datatype type() {
        return type;
    }

    Overflow overflow() {
        return overflow;
    }

    Scheduler scheduler() {
        return scheduler;
    }

    Shape shapeOf(long rows) {
        return info.shape().withLength(axis, rows);
    }

    long chunkRows() {
        return info.chunk()[axis];
    }

    void prefill(MemorySegment elements) {
        info.prefill(elements);
    }

    long maxLength() {
        return info.maxShape().length(axis);
    }

    /** The dataset's length now. */
    long length() {
        return length(dataset.info().shape());
    }

    private long length(Shape shape) {
        if (!shape.equals(shapeOf(shape.length(axis)))) {
            throw new IllegalStateException("The dataset was resized from " + info.shape() + " to " + shape
                    + " along another axis, so it needs a new appender");
        }
        return shape.length(axis);
    }

    void checkRoom(long length, long more) {
        if (more > maxLength() - length) {
            throw located(new Hdf5Exception(
                    Hdf5Exception.Kind.LIMIT,
                    more + " more rows after " + length + " would pass the maximum shape " + info.maxShape()));
        }
    }

    Hdf5Exception located(Hdf5Exception unlocated) {
        return dataset.handle().located(unlocated);
    }

    synchronized void fail(Throwable cause) {
        if (failure == null) {
            failure = cause;
        }
    }

    void checkSound() {
        Throwable cause = failure;
        if (cause != null) {
            throw failed(cause);
        }
    }

    /** Made anew each time, since try-with-resources cannot add an exception to itself. */
    private Hdf5Exception failed(Throwable cause) {
        String lost = "Appended rows could not be stored: ";
        return located(
                cause instanceof Hdf5Exception known
                        ? new Hdf5Exception(known.kind(), lost + known.reason(), known.frames(), known)
                        : new Hdf5Exception(Hdf5Exception.Kind.OTHER, lost + cause, List.of(), cause));
    }

    /** Encodes rows that start with a chunk, ahead of their turn and on any thread, if that pays. Never throws. */
    void encode(RowBuffer rows) {
        if (info.pipeline() != null
                && info.chunkBytes() >= SMALLEST_ENCODED_CHUNK
                && shapeOf(1).elementCount() > 0) {
            attempt(() -> Transfers.encodeChunks(
                    dataset, shapeOf(rows.rows()), rows.memory(), rows.strides(), Context.quiet(scheduler), rows));
        }
    }

    /** Stores rows, as the chunks that were encoded if those line up with the dataset's. Never throws. */
    void commit(RowBuffer rows) {
        attempt(() -> extend(rows.rows(), start -> {
            if (rows.isEncoded() && start % chunkRows() == 0) {
                rows.storeChunks(start, new ChunkStore(dataset));
            } else {
                write(start, rows.rows(), rows.memory(), rows.strides());
            }
        }));
    }

    /** Stores rows that are in libhdf5's memory form. Never throws. */
    void commit(MemorySegment elements, long rows) {
        attempt(() -> extend(rows, start -> write(start, rows, elements, null)));
    }

    References references() {
        return new References(dataset.handle(), Pointer.UNWRAPPED);
    }

    private void attempt(Runnable step) {
        try {
            if (failure == null) {
                step.run();
            }
        } catch (RuntimeException | Error cause) {
            fail(cause);
        }
    }

    private void extend(long rows, LongConsumer writer) {
        dataset.extend(
                shape -> {
                    checkRoom(length(shape), rows);
                    return shapeOf(length(shape) + rows);
                },
                before -> writer.accept(before.length(axis)));
    }

    /** Runs under the library's lock, where no helper could work. */
    private void write(long start, long rows, MemorySegment elements, long @Nullable [] strides) {
        Selection box = Selection.along(axis, Slice.range(start, start + rows));
        Context alone = Context.quiet(new Scheduler(null, 1));
        Transfers.writeStored(dataset, box, type, elements, strides, TransferOptions.defaults(), alone);
    }
}
