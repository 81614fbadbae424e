package dev.h5slab.internal.convert;

import java.lang.foreign.MemorySegment;

/** Copies values whose bytes stay the same. */
record ByteCopy(long size) implements Operation.Elementwise {
    @Override
    public boolean convert(MemorySegment src, long srcAt, MemorySegment dst, long dstAt) {
        MemorySegment.copy(src, srcAt, dst, dstAt, size);
        return true;
    }

    @Override
    public boolean mayFail() {
        return false;
    }
}
