package dev.h5slab.view;

import dev.h5slab.internal.convert.Conversion;
import dev.h5slab.internal.convert.MisfitException;
import dev.h5slab.internal.memory.Strides;
import dev.h5slab.type.Overflow;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.function.BiConsumer;

/** Copies one view into another, by way of a buffer if they may share bytes. */
final class ViewCopy {
    private ViewCopy() {}

    static void copy(View source, View target, Overflow overflow) {
        checkShapes(source, target);
        Conversion conversion = Conversion.reading(source.type(), target.type(), overflow);
        guarded(source, target, (from, to) -> convert(conversion, from, to));
    }

    static void checkShapes(View source, View target) {
        if (!source.shape().equals(target.shape())) {
            throw new IllegalArgumentException(
                    "Cannot copy the shape " + source.shape() + " into the shape " + target.shape());
        }
    }

    /** Runs a copy of at least one element, between views that share no byte and into elements that share none. */
    static void guarded(View source, View target, BiConsumer<View, View> copy) {
        if (source.shape().elementCount() == 0) {
            return;
        }
        Strides.checkDistinct(
                target.shape().toArray(), target.byteStrides(), target.type().size());
        if (span(source).asOverlappingSlice(span(target)).isEmpty()) {
            copy.accept(source, target);
            return;
        }
        try (Arena arena = Arena.ofConfined()) {
            View buffer = View.allocate(target.type(), target.shape(), arena);
            copy.accept(source, buffer);
            convert(Conversion.reading(target.type(), target.type(), Overflow.THROW), buffer, target);
        }
    }

    private static void convert(Conversion conversion, View from, View to) {
        long[] lengths = from.shape().toArray();
        try {
            conversion.copy(
                    from.segment(),
                    from.origin(),
                    from.byteStrides(),
                    to.segment(),
                    to.origin(),
                    to.byteStrides(),
                    lengths);
        } catch (MisfitException misfit) {
            throw misfit.at(Strides.unravel(misfit.index(), lengths));
        }
    }

    /** Returns the memory from the lowest byte of a non-empty view to its highest. */
    private static MemorySegment span(View view) {
        long[] strides = view.byteStrides();
        long lowest = view.origin();
        long size = view.type().size();
        for (int axis = 0; axis < strides.length; axis++) {
            long reach = (view.shape().length(axis) - 1) * strides[axis];
            lowest += Math.min(0, reach);
            size += Math.abs(reach);
        }
        return view.segment().asSlice(lowest, size);
    }
}
