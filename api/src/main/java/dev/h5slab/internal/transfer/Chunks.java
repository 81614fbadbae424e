package dev.h5slab.internal.transfer;

import static java.util.Objects.requireNonNull;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.codec.CodecException;
import dev.h5slab.internal.codec.Workspace;
import dev.h5slab.internal.file.Mapping;
import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.file.OpenObject;
import dev.h5slab.internal.lib.H5D;
import dev.h5slab.internal.lib.H5F;
import dev.h5slab.internal.memory.Buffer;
import dev.h5slab.internal.store.DatasetInfo;
import dev.h5slab.internal.store.StoredDataset;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.RawChunk;
import dev.h5slab.storage.Storage;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.LongFunction;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** A dataset's chunks, fetched and stored raw under the library's lock and filtered outside it. Thread-safe. */
public final class Chunks {
    /** Only reading a chunk tells its mask, and up to this size that costs less than reopening the dataset. */
    private static final long CHEAPER_THAN_REOPENING = 128 << 10;

    private final ObjectHandle dataset;
    private final DatasetInfo info;
    private final long chunkBytes;
    private final boolean filtered;
    /** The format of 1.10 keeps no index for a dataset of one chunk, and libhdf5's raw calls then go wrong. */
    private final boolean lone;

    public Chunks(ObjectHandle dataset, DatasetInfo info) {
        if (info.storage().layout() != Storage.Layout.CHUNKED) {
            throw new IllegalStateException("The dataset " + dataset.path() + " is not chunked, but " + info.storage());
        }
        this.dataset = dataset;
        this.info = info;
        chunkBytes = info.chunkBytes();
        filtered = !info.storage().filters().isEmpty();
        lone = info.storage().chunkShape().orElseThrow().equals(info.maxShape());
    }

    /** Returns the stored bytes, in memory that {@code memory} gives for their size, or null for an unwritten chunk. */
    public @Nullable RawChunk fetch(long[] origin, LongFunction<MemorySegment> memory) {
        return dataset.locked(() -> {
            if (lone
                    && H5F.isOpenForWriting(dataset.file().id())
                    && storedSize(dataset.open(), origin) == H5D.NO_CHUNK) {
                // It may be in libhdf5's cache, where raw calls do not look until it has been stored once.
                dataset.release();
            }
            OpenObject object = dataset.open();
            long size = storedSize(object, origin);
            return size == H5D.NO_CHUNK ? null : H5D.readChunk(object.id(), origin, memory.apply(size));
        });
    }

    private long storedSize(OpenObject object, long[] origin) {
        long size = H5D.chunkSize(object.id(), origin);
        boolean plausible = (filtered || !info.type().isViewable())
                ? size >= 0
                        && (size / 2 <= chunkBytes
                                || size <= H5F.size(dataset.file().id()))
                : size == chunkBytes || size == H5D.NO_CHUNK;
        if (!plausible) {
            throw damaged(origin, "it claims " + Long.toUnsignedString(size) + " bytes", null);
        }
        return size;
    }

    /**
     * Decodes a chunk into what {@code target} gives, which is asked only if the chunk exists. Needs a pipeline.
     *
     * @return the decoded chunk, or null if it was never written
     */
    public @Nullable MemorySegment load(
            long[] origin, Supplier<MemorySegment> target, Buffer stored, Workspace workspace) {
        RawChunk raw = fetch(origin, size -> filtered ? stored.resize(size) : target.get());
        if (raw == null || !filtered) {
            return raw == null ? null : raw.bytes();
        }
        MemorySegment decoded = target.get();
        try {
            requireNonNull(info.pipeline()).decode(raw.bytes(), raw.filterMask(), decoded, workspace);
        } catch (CodecException failure) {
            throw damaged(origin, String.valueOf(failure.getMessage()), failure);
        }
        return decoded;
    }

    private Hdf5Exception damaged(long[] origin, String cause, @Nullable Throwable failure) {
        String reason = "The chunk at " + Arrays.toString(origin) + " is damaged: " + cause;
        return dataset.located(new Hdf5Exception(Hdf5Exception.Kind.CORRUPT, reason, List.of(), failure));
    }

    /** Returns the bytes to store, which are valid until the workspace is next used. Needs a pipeline. */
    public MemorySegment encode(MemorySegment chunk, Workspace workspace) {
        try {
            return filtered ? requireNonNull(info.pipeline()).encode(chunk, workspace) : chunk;
        } catch (CodecException failure) {
            throw dataset.located(new Hdf5Exception(
                    Hdf5Exception.Kind.LIMIT, String.valueOf(failure.getMessage()), List.of(), failure));
        }
    }

    /** Returns a copy of a caller's coordinates, if a chunk starts there. */
    public long[] checked(long[] given) {
        long[] origin = given.clone();
        Shape chunk = info.storage().chunkShape().orElseThrow();
        if (origin.length != chunk.rank()
                || IntStream.range(0, origin.length).anyMatch(axis -> origin[axis] % chunk.length(axis) != 0)) {
            throw new IllegalArgumentException(
                    "No chunk of the shape " + chunk + " starts at " + Arrays.toString(origin));
        }
        Arrays.setAll(
                origin, axis -> Objects.checkIndex(origin[axis], info.shape().length(axis)));
        return origin;
    }

    /** Checks and stores a chunk that a caller has encoded. */
    public void storeGiven(long[] origin, RawChunk chunk) {
        long size = chunk.bytes().byteSize();
        if (!info.type().isViewable()) {
            throw new IllegalArgumentException("Raw chunks of " + info.type() + " hold addresses in their own file");
        }
        if (filtered ? size == 0 || size > 0xFFFF_FFFFL : size != chunkBytes || chunk.filterMask() != 0) {
            throw new IllegalArgumentException("A chunk of " + info.storage() + " cannot have " + size
                    + " bytes and the filter mask " + chunk.filterMask());
        }
        boolean lendable = chunk.bytes().isNative() && Mapping.owning(chunk.bytes()) == null;
        try (Buffer copy = Buffer.take(lendable ? 0 : size)) {
            MemorySegment bytes = lendable ? chunk.bytes() : copy.segment().copyFrom(chunk.bytes());
            new StoredDataset(dataset).soundChunks().clear();
            store(checked(origin), bytes, chunk.filterMask());
        }
    }

    /** Stores a chunk from native memory. */
    public void store(long[] origin, MemorySegment bytes, int filterMask) {
        dataset.modify(object -> {
            dataset.state().elementsChanged();
            boolean maskMayChange = filtered && prepareMask(object, origin, bytes.byteSize(), filterMask);
            H5D.writeChunk(object.id(), origin, filterMask, bytes);
            if (maskMayChange) {
                // Reads through this id would go on using the old mask.
                dataset.release();
            }
        });
    }

    /**
     * Returns whether the chunk's mask may differ from the new one. libhdf5 keeps the old mask of a chunk whose size
     * stays the same, so such a chunk is first resized.
     */
    private boolean prepareMask(OpenObject object, long[] origin, long size, int filterMask) {
        long oldSize = H5D.sizeOfChunkToReplace(object.id(), origin);
        if (oldSize == H5D.NO_CHUNK) {
            // Until a dataset's only chunk is written, libhdf5 1.10 takes every bit of its mask for set.
            return filterMask != 0 || lone;
        }
        if (oldSize != size && Long.compareUnsigned(oldSize, CHEAPER_THAN_REOPENING) > 0) {
            return true;
        }
        try (Buffer old = Buffer.take(oldSize + 1)) {
            RawChunk present = H5D.readChunk(object.id(), origin, old.segment());
            int oldMask = present == null ? 0 : present.filterMask();
            if (oldMask != filterMask && oldSize == size) {
                H5D.writeChunk(object.id(), origin, oldMask, old.segment().asSlice(0, size == 1 ? 2 : size - 1));
            }
            return oldMask != filterMask;
        }
    }
}
