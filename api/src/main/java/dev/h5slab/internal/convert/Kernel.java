package dev.h5slab.internal.convert;

import dev.h5slab.type.Datatype;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/**
 * An operation that {@link Loop} can do. It picks the loop that suits each call's strides and segments. Its fields are
 * only hints, so threads may race on them.
 */
final class Kernel implements Operation {
    /** Until it has done this much, a kernel does not even look for a variant. */
    private static final int NEGLIGIBLE_WORK = 4096;

    /** What a call costs, counted in values. */
    private static final int CALL_WORK = 8;

    /** The JIT compiles a method that returns often sooner and better than a loop that never ends. */
    private static final int LONGEST_CALL = 2048;

    private static final int REMEMBERED = 8;

    private final Recipe recipe;
    private final Loop general;
    private final boolean mayFail;
    private final @Nullable Variant[] variants = new Variant[REMEMBERED];
    private int nextSlot;
    private long work;

    Kernel(Cell from, Word word, Cell to, boolean mayFail) {
        this.recipe = new Recipe(
                from, word, to, Recipe.ANY_STRIDE, Recipe.ANY_STRIDE, MemorySegment.class, MemorySegment.class);
        this.general = new Loop(recipe);
        this.mayFail = mayFail;
    }

    Kernel(Datatype from, Word word, Datatype to, boolean mayFail) {
        this(Cell.of(from), word, Cell.of(to), mayFail);
    }

    @Override
    public boolean mayFail() {
        return mayFail;
    }

    @Override
    public boolean run(
            MemorySegment src, long srcAt, long srcStride, MemorySegment dst, long dstAt, long dstStride, int count) {
        Line loop = choose(src, Recipe.classify(srcStride), dst, Recipe.classify(dstStride), (long) count + CALL_WORK);
        for (long done = 0; done < count; done += LONGEST_CALL) {
            int part = (int) Math.min(LONGEST_CALL, count - done);
            if (!loop.run(src, srcAt + done * srcStride, srcStride, dst, dstAt + done * dstStride, dstStride, part)) {
                return false;
            }
        }
        return true;
    }

    private Line choose(MemorySegment src, long srcStride, MemorySegment dst, long dstStride, long moreWork) {
        if (work < NEGLIGIBLE_WORK) {
            work += moreWork;
            if (work < NEGLIGIBLE_WORK) {
                return general;
            }
        }
        for (Variant variant : variants) {
            if (variant != null && variant.serves(src, srcStride, dst, dstStride)) {
                return variant.loopFor(moreWork, general);
            }
        }
        Variant variant = Variant.of(new Recipe(
                recipe.from(), recipe.word(), recipe.to(), srcStride, dstStride, src.getClass(), dst.getClass()));
        variants[nextSlot++ & (REMEMBERED - 1)] = variant;
        return variant.loopFor(moreWork, general);
    }
}
