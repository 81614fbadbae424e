package dev.h5slab.bench.job;

import dev.h5slab.space.Shape;

/**
 * A caller's memory: elements in row-major order, with rows that start {@code pitch} elements apart.
 */
public record Region(Element element, Shape shape, long pitch) {
    public static Region dense(Element element, long... lengths) {
        return new Region(element, Shape.of(lengths), lengths[lengths.length - 1]);
    }

    public Region withPitch(long elements) {
        return new Region(element, shape, elements);
    }

    public long rowLength() {
        return shape.length(shape.rank() - 1);
    }

    public boolean isPitched() {
        return pitch != rowLength();
    }

    /** Returns the shape with the gaps between rows counted in. */
    public Shape outerShape() {
        return shape.withLength(shape.rank() - 1, pitch);
    }

    public long byteSize() {
        return outerShape().elementCount() * element.size();
    }
}
