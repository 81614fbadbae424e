package dev.h5slab.internal.store.copy;

import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The elements of a dataset from an origin on, so many along each axis. */
final class Box {
    final long[] origin;
    final long[] lengths;

    private Box(long[] origin, long[] lengths) {
        this.origin = origin;
        this.lengths = lengths;
    }

    static Box of(Shape shape) {
        return new Box(new long[shape.rank()], shape.toArray());
    }

    /** The part of a chunk that lies within its dataset. */
    static Box ofChunk(long[] origin, long[] chunk, Shape shape) {
        long[] lengths = new long[chunk.length];
        Arrays.setAll(lengths, axis -> Math.min(chunk[axis], shape.length(axis) - origin[axis]));
        return new Box(origin, lengths);
    }

    /** The box around the target of a virtual mapping, or null if that is empty. */
    static @Nullable Box around(Selection target, Shape shape) {
        if (shape.rank() == 0 || target.slices().orElse(List.of()).stream().anyMatch(Slice::isOpenEnded)) {
            return of(shape);
        }
        Selection bounds = target.within(shape).bounds();
        List<Slice> slices = bounds.slices().orElse(null);
        return slices == null || bounds.elementCount() == 0
                ? null
                : new Box(
                        slices.stream().mapToLong(Slice::start).toArray(),
                        slices.stream().mapToLong(Slice::length).toArray());
    }

    /** In a double, since a sparse dataset may declare more than a long can count. */
    double elementCount() {
        double count = 1;
        for (long length : lengths) {
            count *= (double) length;
        }
        return count;
    }

    long end(int axis) {
        return origin[axis] + lengths[axis];
    }

    /** Returns what lies from one coordinate up to another on an axis, or null if nothing does. */
    @Nullable
    Box between(int axis, long from, long to) {
        long start = Math.max(from, origin[axis]);
        long length = Math.min(to, end(axis)) - start;
        if (length <= 0 || length == lengths[axis]) {
            return length <= 0 ? null : this;
        }
        var part = new Box(origin.clone(), lengths.clone());
        part.origin[axis] = start;
        part.lengths[axis] = length;
        return part;
    }

    Selection selection() {
        return origin.length == 0 ? Selection.all() : Selection.box(origin, Shape.of(lengths));
    }
}
