package dev.h5slab.internal.store;

import static java.util.Objects.requireNonNull;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.file.disk.Mapping;
import dev.h5slab.internal.source.SourceFile;
import dev.h5slab.storage.Storage;
import dev.h5slab.view.View;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * The elements of a contiguous dataset where they lie in a mapping of the file.
 *
 * @param mapping null if the file is a segment of the user's
 * @param file all of the file's bytes, to be read only inside {@link #read}
 * @param offset where the elements start
 */
public record MappedElements(@Nullable Mapping mapping, MemorySegment file, long offset) {
    /** Says why the dataset cannot be mapped, or returns null if it can. */
    public static @Nullable String obstacle(StoredDataset dataset, DatasetInfo info) {
        Mapping mapping = dataset.handle().file().mapping();
        MemorySegment segment = segment(dataset);
        if (mapping == null && segment == null) {
            return "the file must be a segment, or else on disk, locked, without SWMR, and open for reading only in"
                    + " this whole process";
        }
        if (info.storage().layout() != Storage.Layout.CONTIGUOUS || !info.type().isViewable()) {
            return "the dataset must be contiguous, with elements of fixed size";
        }
        if (info.offset() < 0) {
            return "the dataset was never written";
        }
        MemorySegment bytes = mapping == null ? segment : mapping.bytes();
        if (bytes == null) {
            dataset.handle().check();
            return "the file cannot be mapped, or was replaced since it was opened";
        }
        if (info.shape().elementCount()
                <= (bytes.byteSize() - info.offset()) / info.type().size()) {
            return null;
        }
        dataset.checkIntact(true);
        return "the dataset passes the end of the file";
    }

    private static @Nullable MemorySegment segment(StoredDataset dataset) {
        SourceFile source = dataset.handle().file().source();
        return source == null ? null : source.segment();
    }

    /** Needs a dataset that has no {@link #obstacle}. */
    public static MappedElements of(StoredDataset dataset, DatasetInfo info) {
        MemorySegment segment = segment(dataset);
        if (segment != null) {
            return new MappedElements(null, segment, info.offset());
        }
        Mapping mapping = dataset.handle().file().lastMapping();
        return new MappedElements(mapping, requireNonNull(mapping.bytes()), info.offset());
    }

    /** Returns a view of the dataset's own bytes in the file, for the user to keep. */
    public static View view(StoredDataset dataset) {
        return dataset.handle().locked(() -> lend(dataset, dataset.info()));
    }

    private static View lend(StoredDataset dataset, DatasetInfo info) {
        String obstacle = obstacle(dataset, info);
        if (obstacle == null
                && segment(dataset) == null
                && !dataset.handle().file().lendMapping()) {
            obstacle = "the file must be open for reading only";
        }
        if (obstacle != null) {
            throw dataset.handle()
                    .located(new Hdf5Exception(Hdf5Exception.Kind.UNSUPPORTED, "Cannot map: " + obstacle));
        }
        MappedElements elements = of(dataset, info);
        dataset.checkIntact(true);
        long size = info.shape().elementCount() * info.type().size();
        return View.of(elements.file.asSlice(elements.offset, size), info.type(), info.shape());
    }

    /** Runs a copy from the file's bytes, and throws if the file was truncated under it. */
    public void read(Runnable copy) {
        guard(mapping, copy);
    }

    /** Runs a copy from a caller's segment, which may be of a view that {@link #view} gave. */
    public static void readFrom(MemorySegment segment, Runnable copy) {
        guard(Mapping.owning(segment), copy);
    }

    private static void guard(@Nullable Mapping mapping, Runnable copy) {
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
