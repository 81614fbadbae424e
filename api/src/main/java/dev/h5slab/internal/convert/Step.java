package dev.h5slab.internal.convert;

import static dev.h5slab.type.Datatype.FLOAT64;

import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.type.FixedStringType;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.IntegerType;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** One atomic member of an element, or every such member of an array, and how it converts. */
record Step(
        String path,
        Datatype from,
        long srcOffset,
        Datatype to,
        long dstOffset,
        Operation operation,
        @Nullable Repeat repeat) {
    /** The axis of an array, and those of the arrays that hold it. */
    record Repeat(
            long count,
            long srcStride,
            long dstStride,
            @Nullable Repeat outer) {}

    /** Converts this member of {@code count} elements, and tells whether all fit. */
    boolean run(
            MemorySegment src, long srcAt, long srcStride, MemorySegment dst, long dstAt, long dstStride, int count) {
        return repeat == null
                ? operation.run(src, srcAt + srcOffset, srcStride, dst, dstAt + dstOffset, dstStride, count)
                : repeated(repeat, src, srcAt + srcOffset, srcStride, dst, dstAt + dstOffset, dstStride, count, 1);
    }

    /** Tells whether this member of {@code count} elements fits, by converting each into the same scratch space. */
    boolean fits(MemorySegment src, long srcAt, long srcStride, int count, MemorySegment scratch) {
        return !operation.mayFail() || repeated(repeat, src, srcAt + srcOffset, srcStride, scratch, 0, 0, count, 0);
    }

    /** Loops over the longest axis innermost. A {@code dstScale} of 0 keeps the target in one place. */
    private boolean repeated(
            @Nullable Repeat axis,
            MemorySegment src,
            long srcAt,
            long srcStride,
            MemorySegment dst,
            long dstAt,
            long dstStride,
            long count,
            int dstScale) {
        boolean fit = true;
        if (axis == null) {
            for (long done = 0; fit && done < count; done += Integer.MAX_VALUE) {
                int part = (int) Math.min(Integer.MAX_VALUE, count - done);
                fit = operation.run(
                        src, srcAt + done * srcStride, srcStride, dst, dstAt + done * dstStride, dstStride, part);
            }
            return fit;
        }
        long srcStep = axis.srcStride();
        long dstStep = axis.dstStride() * dstScale;
        Repeat outer = axis.outer();
        if (srcStride == axis.count() * srcStep && dstStride == axis.count() * dstStep) {
            return repeated(outer, src, srcAt, srcStep, dst, dstAt, dstStep, count * axis.count(), dstScale);
        }
        boolean along = axis.count() > count;
        for (long i = 0; fit && i < Math.min(count, axis.count()); i++) {
            long srcNext = srcAt + i * (along ? srcStride : srcStep);
            long dstNext = dstAt + i * (along ? dstStride : dstStep);
            fit = along
                    ? repeated(outer, src, srcNext, srcStep, dst, dstNext, dstStep, axis.count(), dstScale)
                    : repeated(outer, src, srcNext, srcStride, dst, dstNext, dstStride, count, dstScale);
        }
        return fit;
    }

    /** Returns the failure of this member of one element, or null if it fits. */
    @Nullable
    MisfitException misfit(MemorySegment src, long srcAt, long index, MemorySegment scratch) {
        long repeats = 1;
        for (Repeat axis = repeat; axis != null; axis = axis.outer()) {
            repeats *= axis.count();
        }
        for (long i = 0; operation.mayFail() && i < repeats; i++) {
            long at = srcAt + srcOffset;
            long rest = i;
            for (Repeat axis = repeat; axis != null; axis = axis.outer()) {
                at += rest % axis.count() * axis.srcStride();
                rest /= axis.count();
            }
            if (!operation.run(src, at, 0, scratch, 0, 0, 1)) {
                String member = path.isEmpty() ? "" : " in the member " + path;
                return new MisfitException(index, describe(src, at), member + " does not fit " + to + "; " + remedy());
            }
        }
        return null;
    }

    private String describe(MemorySegment src, long at) {
        FixedStringType text = Operations.asText(from);
        if (text != null) {
            return '"' + text.get(src, at) + '"';
        }
        boolean wide = from instanceof FloatType real && !Exact.holds(FLOAT64, real);
        return String.valueOf(wide ? Exact.read(from, src, at) : Scalars.get(from, src, at));
    }

    private String remedy() {
        if (to instanceof EnumType) {
            return "use an enum that has this member, or an integer type";
        }
        if (from instanceof IntegerType given
                && given.signed()
                && to instanceof IntegerType wanted
                && !wanted.signed()
                && given.size() == wanted.size()) {
            return "if a view's bits are unsigned, say so with View.as; else use a signed type, or Overflow.SATURATE";
        }
        return Operations.asText(to) == null
                ? "use a wider type, or Overflow.SATURATE"
                : "use a wider type, with a padding that the text does not hold";
    }
}
