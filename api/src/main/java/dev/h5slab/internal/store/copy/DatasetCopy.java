package dev.h5slab.internal.store.copy;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.grid.Grid;
import dev.h5slab.internal.grid.Region;
import dev.h5slab.internal.lib.CompoundArrays;
import dev.h5slab.internal.lib.CreationList;
import dev.h5slab.internal.lib.H5F;
import dev.h5slab.internal.lib.H5S;
import dev.h5slab.internal.lib.H5Z;
import dev.h5slab.internal.lib.Id;
import dev.h5slab.internal.lib.UnlinkedObjects;
import dev.h5slab.internal.memory.Buffer;
import dev.h5slab.internal.store.ChunkStore;
import dev.h5slab.internal.store.DatasetInfo;
import dev.h5slab.internal.store.ElementStore;
import dev.h5slab.internal.store.NativeValues;
import dev.h5slab.internal.store.References;
import dev.h5slab.internal.store.StoredChunks;
import dev.h5slab.internal.store.StoredDataset;
import dev.h5slab.internal.store.UnfilteredRanges;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Filter;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.StoredChunk;
import dev.h5slab.type.Datatype;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.locks.Lock;

/** Creates the copy of a dataset, and fills what the original has stored: with raw chunks where it can. */
final class DatasetCopy {
    private static final long BATCH_BYTES = 4 << 20;

    /** The size of variable-length elements is known only once they are read, so batches start small, and adapt. */
    private static final long MOST_VARIABLE_ELEMENTS = 1024;

    /** libhdf5 filters a chunk that passes its cache again for each batch, so those must be few. */
    private static final long BATCHES_PER_FILTERED_CHUNK = 16;

    /** The filters below this id are libhdf5's own. */
    private static final int FIRST_PLUGIN = 256;

    private final Draft draft;
    private final ReferenceCopy references;
    private final OuterFiles outerFiles;

    /** Those whose fill value may refer to an object that was not there yet. */
    private final List<Original> postponed = new ArrayList<>();

    private long batch;

    DatasetCopy(Draft draft, ReferenceCopy references) {
        this.draft = draft;
        this.references = references;
        outerFiles = new OuterFiles(draft);
    }

    void copy(Original original, boolean withReferences) {
        if (original.hasElements) {
            return;
        }
        var source = new StoredDataset(original.handle);
        Lock lock = source.lock(false);
        try {
            DatasetInfo info = source.infoWithoutSources();
            boolean waits = !withReferences && References.areIn(info.type());
            if (waits && info.hasFill()) {
                postponed.add(original);
            } else if (original.copy == null) {
                create(original, source);
            }
            if (!waits) {
                copyElements(source, original.copy());
                original.hasElements = true;
            }
        } catch (Hdf5Exception failure) {
            throw original.handle.located(failure);
        } finally {
            lock.unlock();
        }
    }

    void createPostponed() {
        while (!postponed.isEmpty()) {
            create(postponed.getLast(), new StoredDataset(postponed.getLast().handle));
            postponed.removeLast();
        }
    }

    private void create(Original original, StoredDataset source) {
        DatasetInfo info = source.infoWithoutSources();
        if (info.hasFill()) {
            CompoundArrays.checkFill(info.type());
        }
        Storage storage = outerFiles.storageFor(info);
        boolean sameStorage = storage.equals(info.storage());
        original.handle.run(object -> {
            try (Id list = sameStorage
                            ? UnlinkedObjects.datasetList(
                                    object.id(), storage, info.type().isViewable(), draft.ordered)
                            : UnlinkedObjects.datasetList(
                                    object.id(), storage, info.shape(), info.maxShape(), draft.ordered);
                    Id space = H5S.create(info.shape(), info.maxShape())) {
                if (info.hasFill() && (!sameStorage || References.areIn(info.type()))) {
                    source.withFill(info.type(), fill -> {
                        references.retarget(info.type(), fill, 1);
                        CreationList.setFill(list, object.type(), fill);
                    });
                }
                long type = draft.typeFor(object.type());
                // Space that is allocated at once is filled at once, through the filters.
                H5Z.lend(storage.filters());
                draft.create(original, file -> UnlinkedObjects.createDataset(file, type, space, list));
            }
        });
    }

    private void copyElements(StoredDataset source, ObjectHandle copy) {
        DatasetInfo info = source.infoWithoutSources();
        Storage.Layout layout = info.storage().layout();
        boolean hasOwnElements = switch (layout) {
            case VIRTUAL -> false;
            case EXTERNAL -> !outerFiles.sharesExternalFiles(info);
            case CONTIGUOUS -> source.storedBytes() > 0;
            case COMPACT, CHUNKED -> true;
        };
        if (!hasOwnElements || (layout != Storage.Layout.CHUNKED && info.shape().elementCount() == 0)) {
            return;
        }
        StoredDataset target = StoredDataset.unlinked(copy);
        batch = info.type().isViewable() ? Math.ceilDiv(BATCH_BYTES, info.type().size()) : 1;
        if (layout == Storage.Layout.CHUNKED) {
            // Another thread may have resized it since it was created.
            target.resize(info.shape());
            copyChunks(source, target);
        } else {
            copyBox(source, target, new long[info.shape().rank()], info.shape().toArray());
        }
        source.checkIntact(true);
    }

    private void copyChunks(StoredDataset source, StoredDataset target) {
        DatasetInfo info = source.info();
        List<StoredChunk> listed = StoredChunks.of(source);
        if (info.type().isViewable()
                && keptParameters(
                        info.storage().filters(), target.info().storage().filters())) {
            new ChunkStore(source).copy(listed, new ChunkStore(target), draft::step);
            return;
        }
        long[] chunk = info.chunk();
        for (StoredChunk stored : listed) {
            long[] origin = stored.origin();
            long[] lengths = new long[chunk.length];
            Arrays.setAll(lengths, axis -> Math.min(chunk[axis], info.shape().length(axis) - origin[axis]));
            copyBox(source, target, origin, lengths);
        }
    }

    /** A filter may set its parameters when a dataset is created, and stored chunks may then no longer decode. */
    private static boolean keptParameters(List<Filter> before, List<Filter> after) {
        for (int index = 0; index < before.size(); index++) {
            Filter filter = before.get(index);
            if (filter.id() >= FIRST_PLUGIN && !after.contains(filter)) {
                throw new Hdf5Exception(
                        Hdf5Exception.Kind.UNSUPPORTED,
                        "The plugin of the filter " + filter.name() + " changes its parameters in a copy; copy the"
                                + " dataset in a process that has not loaded that plugin");
            }
        }
        return before.equals(after);
    }

    private void copyBox(StoredDataset source, StoredDataset target, long[] origin, long[] lengths) {
        Datatype type = source.info().type();
        ElementStore from = isExternalOnByteSource(source) ? null : new ElementStore(source, type, false);
        var to = new ElementStore(target, type, true);
        long total = Shape.of(lengths).elementCount();
        long most = source.info().storage().filters().isEmpty()
                ? MOST_VARIABLE_ELEMENTS
                : Math.max(MOST_VARIABLE_ELEMENTS, total / BATCHES_PER_FILTERED_CHUNK);
        try (Buffer buffer = Buffer.take(0)) {
            for (long done = 0; done < total; ) {
                List<Region> piece = List.of(piece(origin, lengths, done, batch));
                long count = Grid.elementCount(piece);
                MemorySegment elements = buffer.resize(count * type.size());
                long sizeBefore = type.isViewable() ? 0 : targetSize();
                if (from != null) {
                    from.read(piece, elements);
                } else {
                    new UnfilteredRanges(source, source.info()).readExternal(done * type.size(), elements);
                }
                try {
                    references.retarget(type, elements, count);
                    to.write(piece, elements);
                } finally {
                    NativeValues.release(type, elements, count);
                }
                if (!type.isViewable()) {
                    long bytesEach = Math.max(type.size(), (targetSize() - sizeBefore) / count);
                    batch = Math.clamp(BATCH_BYTES / bytesEach, 1, Math.min(most, 4 * batch));
                }
                done += count;
                draft.step();
            }
        }
    }

    /** libhdf5 would look for such files on the local disk. */
    private static boolean isExternalOnByteSource(StoredDataset source) {
        DatasetInfo info = source.info();
        return info.storage().layout() == Storage.Layout.EXTERNAL && UnfilteredRanges.obstacle(source, info) == null;
    }

    private long targetSize() {
        return draft.target.root().use(_ -> H5F.size(draft.target.id()));
    }

    /** Returns the largest box of at most {@code budget} elements that follows the first {@code done} of a box. */
    private static Region piece(long[] origin, long[] lengths, long done, long budget) {
        Slice[] slices = new Slice[lengths.length];
        long position = done;
        long room = budget;
        for (int axis = lengths.length - 1; axis >= 0; axis--) {
            long index = position % lengths[axis];
            long taken = Math.min(room, lengths[axis] - index);
            slices[axis] = Slice.range(origin[axis] + index, origin[axis] + index + taken);
            room = taken == lengths[axis] ? room / taken : 1;
            position /= lengths[axis];
        }
        return Region.of(List.of(slices));
    }
}
