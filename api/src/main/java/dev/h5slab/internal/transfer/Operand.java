package dev.h5slab.internal.transfer;

import dev.h5slab.internal.grid.Region;
import dev.h5slab.internal.memory.Strides;
import dev.h5slab.internal.store.StoredDataset;
import dev.h5slab.type.Datatype;
import java.lang.foreign.MemorySegment;

/** The caller's side of a transfer: an array of elements, with a stride along each axis of the dataset. */
abstract sealed class Operand permits BoundView, BoundValues {
    final Placement place;

    Operand(Placement place) {
        this.place = place;
    }

    /**
     * Returns this operand for use by any thread. That is sound only until the owner of a confined segment next runs
     * any of the caller's code, or returns.
     */
    abstract Operand forWorkers();

    /** Returns the part of this operand that the source of a virtual dataset supplies, in another type perhaps. */
    abstract Operand forSource(Placement part, Request virtual, StoredDataset source, Datatype sourceType);

    /** Moves an array of these lengths to or from a buffer in the stored type. */
    abstract void move(long offset, long[] own, MemorySegment buffer, long bufferOffset, long[] other, long[] lengths);

    /** Moves a region that lies in a box of the dataset, where {@code zero} is the offset of coordinate 0. */
    final void moveInBox(Region region, MemorySegment box, long zero, long[] boxStrides) {
        long[] strides = place.strides();
        int rank = region.rank();
        int step = region.hasBlocks() ? 2 : 1;
        long[] lengths = step == 1 ? region.count : new long[2 * rank];
        long[] own = step == 1 ? strides : new long[2 * rank];
        long[] other = new long[step * rank];
        long offset = zero;
        for (int axis = 0; axis < rank; axis++) {
            offset += region.start[axis] * boxStrides[axis];
            other[step * axis] = region.stride[axis] * boxStrides[axis];
            if (step == 2) {
                lengths[2 * axis] = region.count[axis];
                lengths[2 * axis + 1] = region.block[axis];
                own[2 * axis] = region.block[axis] * strides[axis];
                own[2 * axis + 1] = strides[axis];
                other[2 * axis + 1] = boxStrides[axis];
            }
        }
        move(place.offsetOf(region), own, box, offset, other, lengths);
    }

    /** Moves a region whose elements follow each other in a buffer. */
    final void moveDense(Region region, MemorySegment buffer, long offset, long elementSize) {
        long[] lengths = region.lengths();
        move(place.offsetOf(region), place.strides(), buffer, offset, Strides.dense(lengths, elementSize), lengths);
    }
}
