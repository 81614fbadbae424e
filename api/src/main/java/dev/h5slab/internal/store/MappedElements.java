package dev.h5slab.internal.store;

import static java.util.Objects.requireNonNull;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.file.disk.Mapping;
import dev.h5slab.storage.Storage;
import dev.h5slab.view.View;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The elements of a contiguous dataset where they lie in a mapping of the file.
 *
 * @param file all of the file's bytes, to be read only inside {@link #read}
 * @param offset where the elements start
 */
public record MappedElements(Mapping mapping, MemorySegment file, long offset) {
    /** Says why the dataset cannot be mapped, or returns null if it can. */
    public static @Nullable String obstacle(StoredDataset dataset, DatasetInfo info) {
        Mapping mapping = dataset.handle().file().mapping();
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
            dataset.handle().check();
            return "the file cannot be mapped, or was replaced since it was opened";
        }
        if (info.shape().elementCount()
                <= (bytes.byteSize() - info.offset()) / info.type().size()) {
            return null;
        }
        mapping.checkWhole();
        return "the dataset passes the end of the file";
    }

    /** Needs a dataset that has no {@link #obstacle}. */
    public static MappedElements of(StoredDataset dataset, DatasetInfo info) {
        Mapping mapping = dataset.handle().file().lastMapping();
        return new MappedElements(mapping, requireNonNull(mapping.bytes()), info.offset());
    }

    /** Returns a view of the dataset's own bytes in the file, for the user to keep. */
    public static View view(StoredDataset dataset) {
        return dataset.handle().locked(() -> lend(dataset, dataset.info()));
    }

    private static View lend(StoredDataset dataset, DatasetInfo info) {
        String obstacle = obstacle(dataset, info);
        if (obstacle == null && !dataset.handle().file().lendMapping()) {
            obstacle = "the file must be open for reading only";
        }
        if (obstacle != null) {
            throw dataset.handle()
                    .located(new Hdf5Exception(Hdf5Exception.Kind.UNSUPPORTED, "Cannot map: " + obstacle));
        }
        MappedElements elements = of(dataset, info);
        elements.mapping.checkWhole();
        long size = info.shape().elementCount() * info.type().size();
        return View.of(elements.file.asSlice(elements.offset, size), info.type(), info.shape());
    }

    /** Runs a copy from the file's bytes, and throws if the file was truncated under it. */
    public void read(Runnable copy) {
        mapping.guard(copy);
    }

    /** Runs a copy from a caller's segment, which may be of a view that {@link #view} gave. */
    public static void readFrom(MemorySegment segment, Runnable copy) {
        Mapping mapping = Mapping.owning(segment);
        if (mapping == null) {
            copy.run();
        } else {
            mapping.guard(copy);
        }
    }

    /** Tells whether C code may touch a segment. A fault in a truncated mapping would be fatal there. */
    public static boolean isSafeForLibrary(MemorySegment segment) {
        return segment.isNative() && Mapping.owning(segment) == null;
    }
}
