package dev.h5slab.internal.convert;

import static dev.h5slab.type.Datatype.FLOAT64;

import dev.h5slab.internal.convert.atomic.ExactNumber;
import dev.h5slab.internal.convert.atomic.Operations;
import dev.h5slab.internal.convert.plan.MemberStep;
import dev.h5slab.internal.memory.Strides;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.type.FixedStringType;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.IntegerType;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the first element, in row-major order, that does not fit. */
final class MisfitSearch {
    private static final int BLOCK = 2048;

    private final List<MemberStep> steps = new ArrayList<>();
    private final int scratchWords;

    MisfitSearch(List<MemberStep> all) {
        long widest = 0;
        for (MemberStep step : all) {
            if (step.operation().mayFail()) {
                steps.add(step);
                widest = Math.max(widest, step.to().size());
            }
        }
        scratchWords = Math.toIntExact(Math.ceilDiv(widest, Long.BYTES));
    }

    boolean mayFail() {
        return !steps.isEmpty();
    }

    @Nullable
    MisfitException first(MemorySegment src, long offset, long[] strides, long[] lengths) {
        long total = Strides.product(lengths);
        if (steps.isEmpty() || total == 0) {
            return null;
        }
        int outerRank = lengths.length;
        long run = 1;
        long stride = 0;
        while (outerRank > 0 && (run == 1 || lengths[outerRank - 1] == 1 || strides[outerRank - 1] == run * stride)) {
            outerRank--;
            stride = run == 1 ? strides[outerRank] : stride;
            run *= lengths[outerRank];
        }
        MemorySegment scratch = MemorySegment.ofArray(new long[scratchWords]);
        for (long line = 0; line < total / run; line++) {
            long at = offset;
            long rest = line;
            for (int axis = outerRank - 1; axis >= 0; axis--) {
                at += rest % lengths[axis] * strides[axis];
                rest /= lengths[axis];
            }
            for (long done = 0; done < run; done += BLOCK) {
                int count = (int) Math.min(BLOCK, run - done);
                MisfitException misfit = inBlock(src, at + done * stride, stride, count, line * run + done, scratch);
                if (misfit != null) {
                    return misfit;
                }
            }
        }
        return null;
    }

    private @Nullable MisfitException inBlock(
            MemorySegment src, long at, long stride, int count, long firstIndex, MemorySegment scratch) {
        boolean fit = true;
        for (int i = 0; fit && i < steps.size(); i++) {
            fit = steps.get(i).fits(src, at, stride, count, scratch);
        }
        for (int i = 0; !fit && i < count; i++) {
            for (MemberStep step : steps) {
                long found = step.findMisfit(src, at + i * stride, scratch);
                if (found >= 0) {
                    String member = step.path().isEmpty() ? "" : " in the member " + step.path();
                    return new MisfitException(
                            firstIndex + i,
                            describe(step.from(), src, found),
                            member + " does not fit " + step.to() + "; " + remedy(step.from(), step.to()));
                }
            }
        }
        return null;
    }

    private static String describe(Datatype from, MemorySegment src, long at) {
        FixedStringType text = Operations.asText(from);
        if (text != null) {
            return '"' + text.get(src, at) + '"';
        }
        boolean wide = from instanceof FloatType real && !ExactNumber.holds(FLOAT64, real);
        return String.valueOf(wide ? ExactNumber.read(from, src, at) : Scalars.get(from, src, at));
    }

    private static String remedy(Datatype from, Datatype to) {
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
