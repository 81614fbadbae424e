package dev.h5slab.internal.store;

import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.lib.ChunkListing;
import dev.h5slab.internal.lib.H5D;
import dev.h5slab.internal.lib.H5F;
import dev.h5slab.internal.lib.Library;
import dev.h5slab.internal.memory.Buffer;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.RawChunk;
import dev.h5slab.storage.StoredChunk;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.locks.Lock;

/** Lists the chunks that a dataset has stored, in row-major order. */
public final class StoredChunks {
    /** Looking for a chunk at one place costs about as much as passing so many entries of an index. */
    private static final int ENTRIES_PER_PROBE = 64;

    private final ObjectHandle handle;
    private final DatasetInfo info;
    private final ChunkStore chunks;
    private final long[] chunk;

    private StoredChunks(StoredDataset dataset) {
        handle = dataset.handle();
        info = dataset.info();
        chunks = new ChunkStore(dataset);
        chunk = info.chunk();
    }

    public static List<StoredChunk> of(StoredDataset dataset) {
        Lock lock = dataset.lock(false);
        try {
            List<StoredChunk> found = new StoredChunks(dataset).list();
            dataset.checkIntact(true);
            return found;
        } finally {
            lock.unlock();
        }
    }

    private List<StoredChunk> list() {
        if (info.shape().elementCount() == 0) {
            return List.of();
        }
        handle.run(_ -> {
            if (H5F.isOpenForWriting(handle.file().id())) {
                handle.release(); // stores the chunks that libhdf5 has cached
            }
        });
        if (ChunkListing.canListAtOnce()) {
            return ordered(handle.use(object -> ChunkListing.all(object.id(), chunk.length)));
        }
        // Before 1.14, a question by index passes all the chunks before it, and one by place must read the chunk.
        long count = handle.use(object -> ChunkListing.count(object.id(), object.space(info.shape())));
        double places = 1;
        for (int axis = 0; axis < chunk.length; axis++) {
            places *= (double) Math.ceilDiv(info.shape().length(axis), chunk[axis]);
        }
        return (double) count * (double) count / 2 <= places * ENTRIES_PER_PROBE ? byIndex(count) : byPlace(count);
    }

    private List<StoredChunk> byIndex(long count) {
        var found = new ArrayList<StoredChunk>();
        while (found.size() < count) {
            found.add(handle.use(
                    object -> ChunkListing.at(object.id(), object.space(info.shape()), chunk.length, found.size())));
            Library.letWaitersIn();
        }
        return ordered(found);
    }

    private List<StoredChunk> byPlace(long count) {
        var found = new ArrayList<StoredChunk>();
        long[] origin = new long[chunk.length];
        try (Buffer buffer = Buffer.take(0)) {
            do {
                RawChunk raw = chunks.fetch(origin, buffer::resize);
                if (raw != null) {
                    found.add(new StoredChunk(origin, raw.bytes().byteSize(), raw.filterMask()));
                }
                Library.letWaitersIn();
            } while (found.size() < count && advance(origin, chunk, info.shape()));
        }
        return List.copyOf(found);
    }

    /** Moves to the next chunk in row-major order, and returns false if there is none. */
    static boolean advance(long[] origin, long[] chunk, Shape shape) {
        for (int axis = origin.length - 1; axis >= 0; axis--) {
            if (chunk[axis] < shape.length(axis) - origin[axis]) {
                origin[axis] += chunk[axis];
                return true;
            }
            origin[axis] = 0;
        }
        return false;
    }

    private List<StoredChunk> ordered(List<StoredChunk> listed) {
        if (info.chunkIndex() == H5D.ChunkIndex.EXTENSIBLE_ARRAY
                && !listed.isEmpty()
                && isMisplaced(listed.getLast())) {
            listed.replaceAll(entry -> new StoredChunk(placed(entry.origin()), entry.size(), entry.filterMask()));
        }
        // A SWMR reader's index may be ahead of its shape.
        listed.removeIf(entry -> !isInside(entry.origin()));
        listed.sort(Comparator.comparing(StoredChunk::origin, Arrays::compare));
        return List.copyOf(listed);
    }

    /**
     * An extensible array numbers chunks with the unlimited axis slowest, but libhdf5 turns those numbers into origins
     * as if the axes were in their own order. Where it does, the last origin lies past every chunk that exists.
     */
    private boolean isMisplaced(StoredChunk last) {
        long[] origin = last.origin();
        int unlimited = unlimitedAxis();
        return unlimited > 0
                && Arrays.stream(origin, 0, unlimited).allMatch(index -> index == 0)
                && (!isInside(origin) || chunks.filterMask(origin).isEmpty());
    }

    private int unlimitedAxis() {
        int axis = chunk.length - 1;
        while (axis > 0 && info.maxShape().length(axis) != Shape.UNLIMITED) {
            axis--;
        }
        return axis;
    }

    private long[] placed(long[] origin) {
        int unlimited = unlimitedAxis();
        long number = origin[unlimited] / chunk[unlimited];
        for (int axis = unlimited - 1; axis >= 0; axis--) {
            long places = Math.ceilDiv(info.maxShape().length(axis), chunk[axis]);
            origin[axis] = number % places * chunk[axis];
            number /= places;
        }
        origin[unlimited] = number * chunk[unlimited];
        return origin;
    }

    private boolean isInside(long[] origin) {
        for (int axis = 0; axis < origin.length; axis++) {
            if (Long.compareUnsigned(origin[axis], info.shape().length(axis)) >= 0) {
                return false;
            }
        }
        return true;
    }
}
