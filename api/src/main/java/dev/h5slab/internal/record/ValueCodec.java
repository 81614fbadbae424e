package dev.h5slab.internal.record;

import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Moves values that HDF5 has no type for in and out of their stored form. Null is a missing value. */
public interface ValueCodec {
    @Nullable
    Object get(MemorySegment segment, long offset);

    void set(MemorySegment segment, long offset, @Nullable Object value);

    /** Takes the Java value that a dataset gives. */
    @Nullable
    Object decode(Object stored);

    /** Gives the Java value that a dataset takes. */
    Object encode(@Nullable Object value);
}
