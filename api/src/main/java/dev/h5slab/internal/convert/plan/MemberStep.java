package dev.h5slab.internal.convert.plan;

import dev.h5slab.internal.convert.loop.ByteCopy;
import dev.h5slab.internal.convert.loop.Kernel;
import dev.h5slab.internal.convert.loop.Move;
import dev.h5slab.internal.convert.loop.Moves;
import dev.h5slab.internal.convert.loop.Operation;
import dev.h5slab.type.Datatype;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One atomic member of an element, or every such member of an array, and how it converts. */
public record MemberStep(
        String path,
        Datatype from,
        long srcOffset,
        Datatype to,
        long dstOffset,
        Operation operation,
        @Nullable Repeat repeat) {
    /** The axis of an array, and those of the arrays that hold it. */
    public record Repeat(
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
    public boolean fits(MemorySegment src, long srcAt, long srcStride, int count, MemorySegment scratch) {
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

    /** Returns where the first value of this member lies that does not fit, in one element, or else -1. */
    public long findMisfit(MemorySegment src, long srcAt, MemorySegment scratch) {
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
                return at;
            }
        }
        return -1;
    }

    /**
     * Returns the kernel that takes all the steps in one pass, so that arithmetic overlaps the wait for memory, or null
     * if they are too many or not all of a word each.
     */
    public static @Nullable Kernel fusing(List<MemberStep> steps) {
        var moves = new ArrayList<Move>();
        boolean mayFail = false;
        for (MemberStep step : steps) {
            Operation operation = step.operation instanceof ByteCopy copy ? copy.kernel() : step.operation;
            if (!(operation instanceof Kernel kernel)
                    || step.repeat != null
                    || kernel.firstMove().from().size() > Long.BYTES) {
                return null;
            }
            moves.add(kernel.firstMove().at(step.srcOffset, step.dstOffset));
            mayFail |= kernel.mayFail();
        }
        return moves.size() < 2 || moves.size() > Moves.MOST ? null : new Kernel(moves, mayFail);
    }
}
