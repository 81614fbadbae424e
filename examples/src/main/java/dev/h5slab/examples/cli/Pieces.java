package dev.h5slab.examples.cli;

import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Cuts a shape into boxes of bounded size which, read in turn, give its elements in row-major order. */
final class Pieces {
    private Pieces() {}

    static Stream<Selection> of(Shape shape, long maxElements) {
        if (shape.elementCount() <= maxElements) {
            return Stream.of(Selection.all());
        }
        // The axes after the cut one are taken whole, and those before it one index at a time.
        int axis = shape.rank() - 1;
        long whole = 1;
        while (shape.length(axis) <= maxElements / whole) {
            whole *= shape.length(axis--);
        }
        int cut = axis;
        long step = maxElements / whole;
        long lines = shape.elementCount() / whole / shape.length(cut);
        return LongStream.range(0, lines * Math.ceilDiv(shape.length(cut), step))
                .mapToObj(index -> piece(shape, cut, step, index));
    }

    private static Selection piece(Shape shape, int cut, long step, long index) {
        long length = shape.length(cut);
        long perLine = Math.ceilDiv(length, step);
        long start = index % perLine * step;
        Slice[] slices = new Slice[cut + 1];
        slices[cut] = Slice.range(start, start + Math.min(step, length - start));
        long line = index / perLine;
        for (int axis = cut - 1; axis >= 0; axis--) {
            slices[axis] = Slice.at(line % shape.length(axis));
            line /= shape.length(axis);
        }
        return Selection.of(slices);
    }
}
