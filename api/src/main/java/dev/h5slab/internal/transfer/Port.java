package dev.h5slab.internal.transfer;

import dev.h5slab.internal.convert.Conversion;
import dev.h5slab.internal.file.Mapping;
import dev.h5slab.internal.lib.Pointers;
import dev.h5slab.internal.memory.Strides;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One of the caller's views, with strides along the axes of the transfer and a conversion to or from a buffer. */
final class Port {
    private static final Thread OTHER_THREAD = new Thread(null, null, "h5slab-probe", 0, false);

    final MemorySegment segment;
    final long origin;
    final long[] strides;
    final Conversion conversion;

    /** Set if the view is of a mapped file, which may be truncated under it. */
    final @Nullable Mapping mapping;

    private final boolean writing;

    Port(MemorySegment segment, long origin, long[] strides, Conversion conversion, boolean writing) {
        this.segment = segment;
        this.origin = origin;
        this.strides = strides;
        this.conversion = conversion;
        this.mapping = Mapping.owning(segment);
        this.writing = writing;
    }

    static void checkAccessible(MemorySegment segment) {
        if (!segment.scope().isAlive()) {
            throw new IllegalStateException("The view's arena is closed");
        }
        if (!segment.isAccessibleBy(Thread.currentThread())) {
            throw new WrongThreadException("The view's arena is confined to another thread");
        }
    }

    /**
     * Returns this port for use by any thread. Confined memory is aliased, which is sound only while its owner runs no
     * code of the caller's and does not return. Other memory is left as it is, since any thread could free it.
     */
    Port forWorkers() {
        checkAccessible(segment);
        if (segment.isAccessibleBy(OTHER_THREAD)) {
            return this;
        }
        MemorySegment alias = Pointers.bytes(MemorySegment.ofAddress(segment.address()), segment.byteSize());
        return new Port(alias, origin, strides, conversion, writing);
    }

    long offsetOf(Region region) {
        long offset = origin;
        for (int axis = 0; axis < strides.length; axis++) {
            offset += region.first[axis] * strides[axis];
        }
        return offset;
    }

    /**
     * Moves a region that lies in a box of the dataset, where {@code zero} is the offset that coordinate 0 would have.
     */
    void moveInBox(Region region, MemorySegment box, long zero, long[] boxStrides) {
        int rank = strides.length;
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
        move(offsetOf(region), own, box, offset, other, lengths);
    }

    /** Moves a region whose elements follow each other in a buffer. */
    void moveDense(Region region, MemorySegment buffer, long elementSize) {
        long[] lengths = region.lengths();
        move(offsetOf(region), strides, buffer, 0, Strides.dense(lengths, elementSize), lengths);
    }

    void readView(Runnable reading) {
        if (mapping == null) {
            reading.run();
        } else {
            mapping.guard(reading);
        }
    }

    private void move(long offset, long[] own, MemorySegment buffer, long bufferOffset, long[] other, long[] lengths) {
        if (writing) {
            readView(() -> conversion.copy(segment, offset, own, buffer, bufferOffset, other, lengths));
        } else {
            conversion.copy(buffer, bufferOffset, other, segment, offset, own, lengths);
        }
    }
}
