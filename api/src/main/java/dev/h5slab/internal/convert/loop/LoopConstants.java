package dev.h5slab.internal.convert.loop;

/**
 * All that a {@link SegmentLoop} can treat as constant.
 *
 * @param srcStride the source's stride, or {@link #ANY_STRIDE}
 * @param srcKind the class of the source's segment, so that each clone sees only one
 */
record LoopConstants(Moves moves, long srcStride, long dstStride, Class<?> srcKind, Class<?> dstKind) {
    static final long ANY_STRIDE = Long.MIN_VALUE;

    /** Past this, each value costs a cache line, and a constant stride gains too little for a class of its own. */
    private static final long LONGEST_CONSTANT_STRIDE = 64;

    static long classify(long stride) {
        return stride >= -LONGEST_CONSTANT_STRIDE && stride <= LONGEST_CONSTANT_STRIDE ? stride : ANY_STRIDE;
    }
}
