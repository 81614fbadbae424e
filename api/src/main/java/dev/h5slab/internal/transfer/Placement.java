package dev.h5slab.internal.transfer;

import dev.h5slab.internal.grid.Region;
import dev.h5slab.internal.virtual.Part;
import dev.h5slab.space.Shape;
import dev.h5slab.view.View;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Where a transfer's elements lie in one of the caller's arrays.
 *
 * @param origin the offset of the first
 * @param strides the step along each axis of the dataset
 * @param indexStrides the step along each axis of {@link Region#first}. These differ from the dataset's only for runs
 *     that a virtual dataset takes from a source of another shape.
 */
@SuppressWarnings("ArrayRecordComponent") // never changed or compared
record Placement(long origin, long[] strides, long[] indexStrides) {
    Placement(long origin, long[] strides) {
        this(origin, strides, strides);
    }

    /** Pairs a view's axes with a transfer's, passing over those of length 1. Returns null if the rest differ. */
    static @Nullable Placement of(View view, long[] lengths) {
        Shape shape = view.shape();
        long[] given = view.byteStrides();
        long[] aligned = new long[lengths.length];
        int next = 0;
        for (int axis = 0; axis < lengths.length; axis++) {
            if (lengths[axis] != 1) {
                while (next < given.length && shape.length(next) == 1) {
                    next++;
                }
                if (next == given.length || shape.length(next) != lengths[axis]) {
                    return null;
                }
                aligned[axis] = given[next++];
            }
        }
        while (next < given.length && shape.length(next) == 1) {
            next++;
        }
        return next == given.length && !shape.isNull() ? new Placement(view.origin(), aligned) : null;
    }

    /** Returns the place of the elements that one source of a virtual dataset supplies. */
    Placement of(Part part) {
        long[] first = part.first();
        long[] along = new long[part.axes().length];
        if (first == null) {
            along[along.length - 1] = indexStrides[indexStrides.length - 1];
            return new Placement(origin, along, indexStrides);
        }
        Arrays.setAll(along, axis -> part.axes()[axis] < 0 ? 0 : strides[part.axes()[axis]] * part.steps()[axis]);
        return new Placement(offsetOf(first), along);
    }

    long offsetOf(Region region) {
        return offsetOf(region.first);
    }

    long offsetOf(long[] index) {
        long offset = origin;
        for (int axis = 0; axis < indexStrides.length; axis++) {
            offset += index[axis] * indexStrides[axis];
        }
        return offset;
    }
}
