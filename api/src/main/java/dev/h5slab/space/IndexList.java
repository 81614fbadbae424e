package dev.h5slab.space;

import dev.h5slab.internal.memory.Strides;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Indexes along one axis in the caller's order, with all of every other axis. */
final class IndexList extends Selection {
    private final int axis;
    private final long[] indexes;
    /** Null until the selection is tied to a shape. */
    private final @Nullable Shape bounds;

    IndexList(int axis, long[] indexes, @Nullable Shape bounds) {
        this.axis = axis;
        this.indexes = indexes;
        this.bounds = bounds;
    }

    @Override
    public Selection within(Shape shape) {
        if (axis >= shape.rank() || (bounds != null && bounds.rank() != shape.rank())) {
            throw new IllegalArgumentException("The selection " + this + " does not fit the shape " + shape);
        }
        for (long index : indexes) {
            if (index < 0 || index >= shape.length(axis)) {
                throw new IndexOutOfBoundsException(
                        "The index " + index + " lies outside the shape " + shape + " on axis " + axis);
            }
        }
        if (bounds == null) {
            return new IndexList(axis, indexes, shape);
        }
        bounds().within(shape);
        return this;
    }

    @Override
    public int rank() {
        return bounds == null ? axis + 1 : bounds.rank();
    }

    @Override
    public Shape shape() {
        if (bounds == null) {
            throw new IllegalStateException("The selection " + this + " has no size of its own; use within(shape)");
        }
        return bounds.withLength(axis, indexes.length);
    }

    @Override
    public long elementCount() {
        return shape().elementCount();
    }

    @Override
    public Selection bounds() {
        if (elementCount() == 0) {
            return none();
        }
        long[] first = new long[rank()];
        long[] end = shape().toArray();
        first[axis] = LongStream.of(indexes).min().orElseThrow();
        end[axis] = LongStream.of(indexes).max().orElseThrow() + 1;
        return between(first, end);
    }

    @Override
    public void forEachRun(RunConsumer consumer) {
        long[] lengths = shape().toArray();
        int last = lengths.length - 1;
        long run = axis == last ? 1 : lengths[last];
        for (long done = 0, total = elementCount(); done < total; done += run) {
            long[] start = Strides.unravel(done, lengths);
            start[axis] = indexes[(int) start[axis]];
            consumer.accept(start, run);
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof IndexList that
                && axis == that.axis
                && Arrays.equals(indexes, that.indexes)
                && Objects.equals(bounds, that.bounds);
    }

    @Override
    public int hashCode() {
        return 31 * axis + Arrays.hashCode(indexes);
    }

    @Override
    public String toString() {
        return indexes.length + " indexes along axis " + axis;
    }
}
