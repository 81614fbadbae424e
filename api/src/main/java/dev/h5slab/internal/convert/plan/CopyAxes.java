package dev.h5slab.internal.convert.plan;

/**
 * The axes of a copy, made as few and as long as they can be. The target's finest axis comes last, and the source's
 * finest among the others comes just before it, so that the last two can be tiled.
 */
final class CopyAxes {
    private static final int FIELDS = 3;

    private final long[] table;
    private int rank;

    CopyAxes(long[] lengths, long[] srcStrides, long[] dstStrides) {
        table = new long[FIELDS * lengths.length];
        for (int axis = 0; axis < lengths.length; axis++) {
            if (lengths[axis] > 1) {
                set(rank, lengths[axis], srcStrides[axis], dstStrides[axis]);
                for (int at = rank++; at > 0 && Math.abs(dstStride(at)) > Math.abs(dstStride(at - 1)); at--) {
                    swap(at - 1);
                }
            }
        }
        merge();
        for (int axis = 0; axis < rank - 2; axis++) {
            if (Math.abs(srcStride(axis)) < Math.abs(srcStride(axis + 1))) {
                swap(axis);
            }
        }
    }

    private void merge() {
        int kept = 0;
        for (int axis = 0; axis < rank; axis++) {
            long length = length(axis);
            if (kept > 0
                    && srcStride(kept - 1) == length * srcStride(axis)
                    && dstStride(kept - 1) == length * dstStride(axis)) {
                length *= length(--kept);
            }
            set(kept++, length, srcStride(axis), dstStride(axis));
        }
        rank = kept;
    }

    private void swap(int axis) {
        long length = length(axis);
        long srcStride = srcStride(axis);
        long dstStride = dstStride(axis);
        set(axis, length(axis + 1), srcStride(axis + 1), dstStride(axis + 1));
        set(axis + 1, length, srcStride, dstStride);
    }

    private void set(int axis, long length, long srcStride, long dstStride) {
        table[FIELDS * axis] = length;
        table[FIELDS * axis + 1] = srcStride;
        table[FIELDS * axis + 2] = dstStride;
    }

    int rank() {
        return rank;
    }

    long length(int axis) {
        return table[FIELDS * axis];
    }

    long srcStride(int axis) {
        return table[FIELDS * axis + 1];
    }

    long dstStride(int axis) {
        return table[FIELDS * axis + 2];
    }
}
