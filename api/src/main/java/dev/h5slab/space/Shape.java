package dev.h5slab.space;

import java.util.Arrays;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** The length of each axis, slowest first. Immutable. */
public final class Shape {
    /** The length of an axis that may grow without bound, in a maximum shape. */
    public static final long UNLIMITED = Long.MAX_VALUE;

    /** No axes and one element. */
    public static final Shape SCALAR = new Shape(new long[0], false);

    /** No axes and no element: HDF5's null dataspace. It differs from a shape with an axis of length 0. */
    public static final Shape NULL = new Shape(new long[0], true);

    private final long[] lengths;
    private final boolean isNull;

    private Shape(long[] lengths, boolean isNull) {
        this.lengths = lengths;
        this.isNull = isNull;
    }

    /**
     * Returns the shape with these lengths; none gives {@link #SCALAR}.
     *
     * @throws IllegalArgumentException if a length is negative
     */
    public static Shape of(long... lengths) {
        long[] copy = lengths.clone();
        for (long length : copy) {
            if (length < 0) {
                throw new IllegalArgumentException("A length is negative in the shape " + Arrays.toString(copy));
            }
        }
        return new Shape(copy, false);
    }

    /** Returns the number of axes. */
    public int rank() {
        return lengths.length;
    }

    /** Returns the length of one axis. */
    public long length(int axis) {
        return lengths[checkAxis(axis)];
    }

    /** Returns a copy of the lengths. */
    public long[] toArray() {
        return lengths.clone();
    }

    /** Tells whether this is {@link #NULL}. */
    public boolean isNull() {
        return isNull;
    }

    /**
     * Returns the product of the lengths.
     *
     * @throws ArithmeticException if it passes {@code Long.MAX_VALUE}
     */
    public long elementCount() {
        long count = isNull ? 0 : 1;
        boolean overflow = false;
        for (long length : lengths) {
            if (length == 0) {
                return 0;
            }
            overflow |= Math.multiplyHigh(count, length) != 0 || count * length < 0;
            count = overflow ? 1 : count * length;
        }
        if (overflow) {
            throw new ArithmeticException("The shape " + this + " has more than 2^63 elements");
        }
        return count;
    }

    /** Returns this shape with one axis changed. */
    public Shape withLength(int axis, long length) {
        long[] changed = lengths.clone();
        changed[checkAxis(axis)] = length;
        return of(changed);
    }

    /** Returns this shape without its axes of length 1. */
    public Shape squeeze() {
        long[] kept = new long[lengths.length];
        int rank = 0;
        for (long length : lengths) {
            if (length != 1) {
                kept[rank++] = length;
            }
        }
        return rank == lengths.length ? this : new Shape(Arrays.copyOf(kept, rank), false);
    }

    private int checkAxis(int axis) {
        if (axis < 0 || axis >= lengths.length) {
            throw new IndexOutOfBoundsException("The shape " + this + " has no axis " + axis);
        }
        return axis;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Shape shape && isNull == shape.isNull && Arrays.equals(lengths, shape.lengths);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(lengths) + (isNull ? 1 : 0);
    }

    /** Returns text such as {@code (123, 1000)}, {@code ()} for a scalar, or {@code null}. */
    @Override
    public String toString() {
        var text = new StringJoiner(", ", "(", ")");
        for (long length : lengths) {
            text.add(length == UNLIMITED ? "unlimited" : Long.toString(length));
        }
        return isNull ? "null" : text.toString();
    }
}
