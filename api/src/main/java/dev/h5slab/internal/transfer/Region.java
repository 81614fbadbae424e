package dev.h5slab.internal.transfer;

import dev.h5slab.internal.lib.H5S;
import dev.h5slab.internal.lib.Id;
import dev.h5slab.space.Slice;
import java.util.ArrayList;
import java.util.List;

/**
 * A regular slab of a dataset, and its place within a transfer. Its arrays are never changed, so they may be shared.
 *
 * <p>A transfer numbers its elements along each axis of the dataset. One whose selection is irregular numbers them all
 * along the last axis, and each of its runs is a region.
 */
final class Region {
    final long[] start;
    final long[] stride;
    final long[] count;
    final long[] block;
    /** The index, within the transfer, of the first element. */
    final long[] first;

    Region(long[] start, long[] stride, long[] count, long[] block, long[] first) {
        this.start = start;
        this.stride = stride;
        this.count = count;
        this.block = block;
        this.first = first;
    }

    static Region of(List<Slice> slices) {
        int rank = slices.size();
        var region = new Region(new long[rank], new long[rank], new long[rank], new long[rank], new long[rank]);
        for (int axis = 0; axis < rank; axis++) {
            Slice slice = slices.get(axis);
            region.set(axis, slice.start(), slice.stride(), slice.count(), slice.block(), 0);
        }
        return region;
    }

    private void set(int axis, long from, long step, long blocks, long width, long index) {
        start[axis] = from;
        stride[axis] = step;
        count[axis] = blocks;
        block[axis] = width;
        first[axis] = index;
    }

    int rank() {
        return start.length;
    }

    long length(int axis) {
        return count[axis] * block[axis];
    }

    long[] lengths() {
        long[] lengths = new long[rank()];
        for (int axis = 0; axis < lengths.length; axis++) {
            lengths[axis] = length(axis);
        }
        return lengths;
    }

    long elementCount() {
        long elements = 1;
        for (int axis = 0; axis < rank(); axis++) {
            elements *= length(axis);
        }
        return elements;
    }

    boolean hasBlocks() {
        for (long width : block) {
            if (width != 1) {
                return true;
            }
        }
        return false;
    }

    /** The position in the dataset of the element with this index along an axis. */
    long coordinate(int axis, long index) {
        return start[axis] + index / block[axis] * stride[axis] + index % block[axis];
    }

    /** The number of elements along an axis that lie before a position. */
    long countBefore(int axis, long coordinate) {
        long distance = coordinate - start[axis];
        long blocks = distance / stride[axis];
        return blocks >= count[axis]
                ? length(axis)
                : blocks * block[axis] + Math.min(distance % stride[axis], block[axis]);
    }

    /**
     * Returns the elements from {@code low} up to {@code high}. Cutting a block leaves up to three parts on its axis.
     */
    List<Region> cut(long[] low, long[] high) {
        var parts = new ArrayList<Region>(1);
        int rank = rank();
        cut(
                low,
                high,
                0,
                new Region(new long[rank], new long[rank], new long[rank], new long[rank], new long[rank]),
                parts);
        return parts;
    }

    private void cut(long[] low, long[] high, int axis, Region part, List<Region> parts) {
        if (axis == rank()) {
            parts.add(part);
            return;
        }
        long width = block[axis];
        for (long index = low[axis], end; index < high[axis]; index = end) {
            long blocks = index % width == 0 ? (high[axis] - index) / width : 0;
            end = blocks > 0 ? index + blocks * width : Math.min(high[axis], index - index % width + width);
            Region next = end == high[axis] ? part : part.copy();
            if (blocks > 1) {
                next.set(axis, coordinate(axis, index), stride[axis], blocks, width, index);
            } else {
                next.set(axis, coordinate(axis, index), 1, end - index, 1, index);
            }
            cut(low, high, axis + 1, next, parts);
        }
    }

    private Region copy() {
        return new Region(start.clone(), stride.clone(), count.clone(), block.clone(), first.clone());
    }

    void selectIn(Id space) {
        H5S.selectSlab(space, start, stride, count, block);
    }
}
