package dev.h5slab.internal.stream;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.file.OpenObject;
import dev.h5slab.internal.lib.H5D;
import dev.h5slab.internal.lib.H5S;
import dev.h5slab.internal.lib.Id;
import dev.h5slab.internal.lib.TypeWriter;
import dev.h5slab.internal.store.DatasetInfo;
import dev.h5slab.internal.store.StoredDataset;
import dev.h5slab.internal.transfer.ChunkAudit;
import dev.h5slab.internal.transfer.Chunks;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.TransferOptions;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.Overflow;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.concurrent.locks.Lock;
import java.util.function.Consumer;
import java.util.function.LongConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The growing end of a dataset. It remembers the first failure, and stores nothing after it. */
public final class Sink {
    /** Smaller chunks are not worth a job and a buffer each. */
    private static final long SMALLEST_ENCODED_CHUNK = 4096;

    private final ObjectHandle dataset;
    private final DatasetInfo info;
    private final TransferOptions options;
    private final int axis;
    private final Datatype type;
    private final Chunks chunks;
    private volatile @Nullable Throwable failure;

    /** Takes elements of {@code type}: the stored one, or the part of fixed size that is written. */
    public Sink(ObjectHandle dataset, int axis, Datatype type, TransferOptions options) {
        dataset.checkWritable();
        this.info = new StoredDataset(dataset).info();
        if (axis < 0 || axis >= info.shape().rank()) {
            throw new IllegalArgumentException("The shape " + info.shape() + " has no axis " + axis);
        }
        if (info.storage().layout() != Storage.Layout.CHUNKED
                || info.shape().length(axis) == info.maxShape().length(axis)) {
            throw new IllegalArgumentException("The dataset " + dataset.path() + " cannot grow along axis " + axis
                    + "; create it with Storage.chunked().unlimited(" + axis + ")");
        }
        info.checkLibraryCanMove(dataset, true);
        ChunkAudit.checkEnd(dataset, axis, info.shape().length(axis));
        this.dataset = dataset;
        this.options = options;
        this.axis = axis;
        this.type = type;
        this.chunks = new Chunks(dataset, info);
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
        return options.overflow();
    }

    Crew crew() {
        return new Crew(options, options.parallelism() - 1);
    }

    Shape shapeOf(long rows) {
        return info.shape().withLength(axis, rows);
    }

    Shape chunk() {
        return info.storage().chunkShape().orElseThrow();
    }

    long chunkRows() {
        return chunk().length(axis);
    }

    /** Null if libhdf5 has to make the chunks. */
    @Nullable
    Chunks encoder() {
        return info.pipeline() != null && info.chunkBytes() >= SMALLEST_ENCODED_CHUNK ? chunks : null;
    }

    boolean isFiltered() {
        return !info.storage().filters().isEmpty();
    }

    void prefill(MemorySegment elements) {
        info.prefill(elements);
    }

    long maxLength() {
        return info.maxShape().length(axis);
    }

    /** The dataset's length now. */
    long length() {
        Shape shape = new StoredDataset(dataset).info().shape();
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
        return dataset.located(unlocated);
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

    /** Stores a band, as the chunks that it has encoded if they line up with the dataset's. Never throws. */
    void commit(Band band) {
        Throwable spoiled = band.failure();
        if (spoiled != null) {
            fail(spoiled);
        }
        extend(band.rows(), start -> {
            if (band.isEncoded() && start % chunkRows() == 0) {
                band.forEachChunk(start, (origin, bytes) -> chunks.store(origin, bytes, 0));
            } else if (shapeOf(1).elementCount() > 0) {
                dataset.modify(object -> write(object, band, start));
            }
        });
    }

    /** Stores rows through a writer that runs under the library's lock. Never throws. */
    void commit(long rows, Consumer<Selection> writer) {
        extend(rows, start -> writer.accept(box(start, rows)));
    }

    /** Resizes and stores in one hold of the lock, so that no flush can show a reader rows that are not there yet. */
    private void extend(long rows, LongConsumer store) {
        if (failure != null) {
            return;
        }
        try {
            Lock elements = new StoredDataset(dataset).lock(true);
            try {
                dataset.run(_ -> resizeAndStore(rows, store));
            } finally {
                elements.unlock();
            }
        } catch (RuntimeException | Error cause) {
            fail(cause);
        }
    }

    private void resizeAndStore(long rows, LongConsumer store) {
        long start = length();
        checkRoom(start, rows);
        new StoredDataset(dataset).resize(shapeOf(start + rows));
        try {
            store.accept(start);
        } catch (RuntimeException | Error cause) {
            try {
                new StoredDataset(dataset).resize(shapeOf(start));
            } catch (RuntimeException alsoFailed) {
                cause.addSuppressed(alsoFailed);
            }
            throw cause;
        }
    }

    private Selection box(long start, long rows) {
        long[] origin = new long[info.shape().rank()];
        origin[axis] = start;
        return Selection.box(origin, shapeOf(rows));
    }

    private void write(OpenObject object, Band band, long start) {
        Shape grown = shapeOf(start + band.rows());
        Id fileSpace = object.space(grown);
        try (Id memorySpace = H5S.create(band.shape());
                Id part = type.equals(info.type()) ? null : TypeWriter.write(type)) {
            H5S.select(fileSpace, box(start, band.rows()).within(grown));
            H5S.select(memorySpace, box(0, band.rows()).within(band.shape()));
            dataset.state().elementsChanged();
            H5D.write(object.id(), part == null ? object.type() : part.value(), memorySpace, fileSpace, band.memory());
        }
    }
}
