package dev.h5slab.space;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** An ordered list of single elements. The empty list is the selection of nothing. */
final class Points extends Selection {
    static final Points NONE = new Points(0, new long[0]);

    private final int rank;
    private final long[] coordinates;

    Points(int rank, long[] coordinates) {
        for (long coordinate : coordinates) {
            if (coordinate < 0 || coordinate == Long.MAX_VALUE) {
                throw new IndexOutOfBoundsException("No axis has the index " + coordinate);
            }
        }
        this.rank = rank;
        this.coordinates = coordinates;
    }

    static Points copyOf(long[][] points) {
        int rank = points[0].length;
        long[] coordinates = new long[Math.multiplyExact(points.length, rank)];
        for (int i = 0; i < points.length; i++) {
            if (points[i].length != rank || rank == 0) {
                throw new IllegalArgumentException(
                        "Points need the same number of coordinates, at least one, but point " + i + " is "
                                + Arrays.toString(points[i]));
            }
            System.arraycopy(points[i], 0, coordinates, i * rank, rank);
        }
        return new Points(rank, coordinates);
    }

    @Override
    public Selection within(Shape shape) {
        if (rank != 0 && rank != shape.rank()) {
            throw new IllegalArgumentException("Points of " + rank + " coordinates do not fit the shape " + shape);
        }
        for (int i = 0; i < coordinates.length; i++) {
            if (coordinates[i] >= shape.length(i % rank)) {
                throw new IndexOutOfBoundsException(
                        "The point " + point(i / rank) + " lies outside the shape " + shape);
            }
        }
        return this;
    }

    private String point(int index) {
        return Arrays.toString(Arrays.copyOfRange(coordinates, index * rank, (index + 1) * rank));
    }

    @Override
    public int rank() {
        return rank;
    }

    @Override
    public long elementCount() {
        return rank == 0 ? 0 : coordinates.length / rank;
    }

    @Override
    public Selection bounds() {
        if (rank == 0) {
            return this;
        }
        long[] first = Arrays.copyOf(coordinates, rank);
        long[] end = new long[rank];
        for (int i = 0; i < coordinates.length; i++) {
            first[i % rank] = Math.min(first[i % rank], coordinates[i]);
            end[i % rank] = Math.max(end[i % rank], coordinates[i] + 1);
        }
        return between(first, end);
    }

    @Override
    public void forEachRun(RunConsumer consumer) {
        long[] start = new long[rank];
        int at = 0;
        while (at < coordinates.length) {
            System.arraycopy(coordinates, at, start, 0, rank);
            long length = 0;
            do {
                at += rank;
                length++;
            } while (at < coordinates.length
                    && coordinates[at + rank - 1] == start[rank - 1] + length
                    && Arrays.equals(coordinates, at, at + rank - 1, start, 0, rank - 1));
            consumer.accept(start, length);
        }
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Points points && rank == points.rank && Arrays.equals(coordinates, points.coordinates);
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(coordinates);
    }

    @Override
    public String toString() {
        return rank == 0 ? "none" : elementCount() + " points from " + point(0);
    }
}
