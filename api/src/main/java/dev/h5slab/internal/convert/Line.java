package dev.h5slab.internal.convert;

import java.lang.foreign.MemorySegment;

/** Converts values along one axis. */
interface Line {
    /** Converts {@code count} values. Returns false if one does not fit, leaving the target's values unspecified. */
    boolean run(
            MemorySegment src, long srcAt, long srcStride, MemorySegment dst, long dstAt, long dstStride, int count);
}
