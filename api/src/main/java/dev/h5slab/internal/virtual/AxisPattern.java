package dev.h5slab.internal.virtual;

import dev.h5slab.internal.grid.Region;
import dev.h5slab.internal.memory.Strides;
import dev.h5slab.space.Slice;

/**
 * Indexes along one axis, in blocks whose starts lie a stride apart. Unlike a {@link Slice}, it may end inside a block.
 *
 * @param length the number of indexes
 */
record AxisPattern(long start, long stride, long block, long length) {
    /** Takes indexes that two patterns share, by their numbers within each. Returns whether to go on. */
    interface Shared {
        boolean accept(long own, long ownStep, long other, long otherStep, long count);
    }

    static AxisPattern of(long start, long stride, long block, long length) {
        return stride == block || length <= block
                ? new AxisPattern(start, 1, 1, length)
                : new AxisPattern(start, stride, block, length);
    }

    /** Takes as many indexes of an open-ended slice as lie before {@code end}, and all of any other. */
    static AxisPattern of(Slice slice, long end) {
        long length = slice.isOpenEnded()
                ? new AxisPattern(slice.start(), slice.stride(), slice.block(), Long.MAX_VALUE).countBefore(end)
                : slice.length();
        return of(slice.start(), slice.stride(), slice.block(), length);
    }

    static AxisPattern[] of(Region region) {
        var axes = new AxisPattern[region.rank()];
        for (int axis = 0; axis < axes.length; axis++) {
            axes[axis] = of(region.start[axis], region.stride[axis], region.block[axis], region.length(axis));
        }
        return axes;
    }

    long coordinate(long number) {
        return start + number / block * stride + number % block;
    }

    /** One more than the last index. */
    long end() {
        return length == 0 ? 0 : coordinate(length - 1) + 1;
    }

    long countBefore(long coordinate) {
        long distance = Math.max(0, coordinate - start);
        return Math.min(length, distance / stride * block + Math.min(distance % stride, block));
    }

    /** The number of this coordinate, or -1 if it is not in the pattern. */
    long numberOf(long coordinate) {
        long number = countBefore(coordinate);
        return number < length && coordinate(number) == coordinate ? number : -1;
    }

    /** How many neighbours there are from the index with this number on. */
    long runFrom(long number) {
        return stride == 1 ? length - number : Math.min(block - number % block, length - number);
    }

    /** Walks the shared indexes in order, and returns false if it was stopped. Without blocks that is one step. */
    boolean forEachShared(AxisPattern other, Shared shared) {
        boolean plain = block == 1 && other.block == 1;
        long divisor = Strides.gcd(stride, other.stride);
        if (plain && (start - other.start) % divisor != 0) {
            return true;
        }
        long own = countBefore(other.start);
        while (own < length) {
            long theirs = other.countBefore(coordinate(own));
            if (theirs == other.length) {
                break;
            }
            if (other.coordinate(theirs) != coordinate(own)) {
                own = countBefore(other.coordinate(theirs));
            } else if (plain) {
                long ownStep = other.stride / divisor;
                long otherStep = stride / divisor;
                long count =
                        Math.min(Math.ceilDiv(length - own, ownStep), Math.ceilDiv(other.length - theirs, otherStep));
                return shared.accept(own, ownStep, theirs, otherStep, count);
            } else {
                long count = Math.min(runFrom(own), other.runFrom(theirs));
                if (!shared.accept(own, 1, theirs, 1, count)) {
                    return false;
                }
                own += count;
            }
        }
        return true;
    }

    long countShared(AxisPattern other) {
        long[] sum = {0};
        forEachShared(other, (_, _, _, _, count) -> {
            sum[0] += count;
            return true;
        });
        return sum[0];
    }

    boolean intersects(AxisPattern other) {
        return !forEachShared(other, (_, _, _, _, _) -> false);
    }
}
