package dev.h5slab.internal.convert.loop;

import java.lang.foreign.MemorySegment;

/** Converts one kind of atomic value. */
public interface Operation {
    /** Converts {@code count} values. Returns false if one does not fit, leaving the target's values unspecified. */
    boolean run(
            MemorySegment src, long srcAt, long srcStride, MemorySegment dst, long dstAt, long dstStride, int count);

    boolean mayFail();

    /** An operation with no loop of its own. */
    interface Elementwise extends Operation {
        boolean convert(MemorySegment src, long srcAt, MemorySegment dst, long dstAt);

        @Override
        default boolean run(
                MemorySegment src,
                long srcAt,
                long srcStride,
                MemorySegment dst,
                long dstAt,
                long dstStride,
                int count) {
            for (int i = 0; i < count; i++) {
                if (!convert(src, srcAt + i * srcStride, dst, dstAt + i * dstStride)) {
                    return false;
                }
            }
            return true;
        }
    }
}
