package dev.h5slab.storage;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A chunk that a file holds, without its bytes. Immutable. */
public final class StoredChunk {
    private final long[] origin;
    private final long size;
    private final int filterMask;

    /** Describes the chunk whose first element is at {@code origin}. */
    public StoredChunk(long[] origin, long size, int filterMask) {
        this.origin = origin.clone();
        this.size = size;
        this.filterMask = filterMask;
    }

    /** Returns a copy of the coordinates of the chunk's first element. */
    public long[] origin() {
        return origin.clone();
    }

    /** Returns the number of bytes that the chunk takes in the file. */
    public long size() {
        return size;
    }

    /** Returns the filters that were skipped for this chunk, as in {@link RawChunk#filterMask()}. */
    public int filterMask() {
        return filterMask;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof StoredChunk that
                && Arrays.equals(origin, that.origin)
                && size == that.size
                && filterMask == that.filterMask;
    }

    @Override
    public int hashCode() {
        return 31 * Arrays.hashCode(origin) + Long.hashCode(size);
    }

    @Override
    public String toString() {
        return size + " bytes at " + Arrays.toString(origin) + (filterMask == 0 ? "" : " with the mask " + filterMask);
    }
}
