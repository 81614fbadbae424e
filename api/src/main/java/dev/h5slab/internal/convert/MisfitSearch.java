package dev.h5slab.internal.convert;

import dev.h5slab.internal.memory.Strides;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Finds the first element, in row-major order, that does not fit. */
final class MisfitSearch {
    private static final int BLOCK = 2048;

    private final List<Step> steps = new ArrayList<>();
    private final int scratchWords;

    MisfitSearch(List<Step> all) {
        long widest = 0;
        for (Step step : all) {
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
            for (Step step : steps) {
                MisfitException misfit = step.misfit(src, at + i * stride, firstIndex + i, scratch);
                if (misfit != null) {
                    return misfit;
                }
            }
        }
        return null;
    }
}
