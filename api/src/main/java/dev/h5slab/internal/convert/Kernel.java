package dev.h5slab.internal.convert;

import dev.h5slab.type.Datatype;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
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

    private static final Kernel SINGLE_CELLS = copying(1);

    private final Moves moves;
    private final Loop general;
    private final boolean mayFail;
    private final @Nullable Variant[] variants = new Variant[REMEMBERED];
    private int nextSlot;
    private long work;

    Kernel(List<Move> moves, boolean mayFail) {
        this.moves = Moves.of(moves);
        this.general = new Loop(
                new Recipe(this.moves, Recipe.ANY_STRIDE, Recipe.ANY_STRIDE, MemorySegment.class, MemorySegment.class));
        this.mayFail = mayFail;
    }

    Kernel(Datatype from, Word word, Datatype to, boolean mayFail) {
        this(List.of(new Move(0, Cell.of(from), word, 0, Cell.of(to))), mayFail);
    }

    /** Returns the kernel that copies values of a size. */
    static Kernel copying(int size) {
        var cell = new Cell(size, false);
        return new Kernel(List.of(new Move(0, cell, Word.SAME, 0, cell)), false);
    }

    /**
     * Returns the kernel that takes all the steps in one pass, so that arithmetic overlaps the wait for memory, or null
     * if they are too many or not all of a word each.
     */
    static @Nullable Kernel fusing(List<Step> steps) {
        var moves = new ArrayList<Move>();
        boolean mayFail = false;
        for (Step step : steps) {
            Operation operation = step.operation() instanceof ByteCopy copy ? copy.kernel() : step.operation();
            if (!(operation instanceof Kernel kernel)
                    || step.repeat() != null
                    || kernel.moves.first().from().size() > Long.BYTES) {
                return null;
            }
            moves.add(kernel.moves.first().at(step.srcOffset(), step.dstOffset()));
            mayFail |= kernel.mayFail;
        }
        return moves.size() < 2 || moves.size() > Moves.MOST ? null : new Kernel(moves, mayFail);
    }

    /** Returns the means to load and store single cells that has seen only this kind of segment. */
    static Access access(MemorySegment segment) {
        return SINGLE_CELLS.choose(segment, 0, segment, 0, 1);
    }

    @Override
    public boolean mayFail() {
        return mayFail;
    }

    @Override
    public boolean run(
            MemorySegment src, long srcAt, long srcStride, MemorySegment dst, long dstAt, long dstStride, int count) {
        Access loop =
                choose(src, Recipe.classify(srcStride), dst, Recipe.classify(dstStride), (long) count + CALL_WORK);
        for (long done = 0; done < count; done += LONGEST_CALL) {
            int part = (int) Math.min(LONGEST_CALL, count - done);
            if (!loop.run(src, srcAt + done * srcStride, srcStride, dst, dstAt + done * dstStride, dstStride, part)) {
                return false;
            }
        }
        return true;
    }

    private Access choose(MemorySegment src, long srcStride, MemorySegment dst, long dstStride, long moreWork) {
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
        Variant variant = Variant.of(new Recipe(moves, srcStride, dstStride, src.getClass(), dst.getClass()));
        variants[nextSlot++ & (REMEMBERED - 1)] = variant;
        return variant.loopFor(moreWork, general);
    }
}
