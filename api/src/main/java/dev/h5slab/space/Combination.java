package dev.h5slab.space;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Slabs joined by set operators. The expression is held in postfix order, so a long chain needs no deep recursion. */
final class Combination extends Selection {
    /** One step of the postfix expression. */
    enum Operator {
        NEXT_SLAB,
        UNION,
        INTERSECT,
        MINUS,
        XOR;

        boolean apply(boolean left, boolean right) {
            return switch (this) {
                case UNION -> left || right;
                case INTERSECT -> left && right;
                case MINUS -> left && !right;
                case XOR -> left != right;
                case NEXT_SLAB -> throw new IllegalStateException("NEXT_SLAB takes no operands");
            };
        }
    }

    private final List<Slab> slabs;
    private final List<Operator> steps;

    /** Counting sweeps the whole selection, so it is done once. */
    private volatile long elementCount = -1;

    private Combination(List<Slab> slabs, List<Operator> steps) {
        this.slabs = slabs;
        this.steps = steps;
    }

    static Selection combine(Selection left, Operator operator, Selection right) {
        if (left.equals(none())) {
            return operator.apply(false, true) ? right : left;
        }
        if (right.equals(none())) {
            return operator.apply(true, false) ? left : right;
        }
        var slabs = new ArrayList<Slab>();
        var steps = new ArrayList<Operator>();
        for (Selection operand : List.of(left, right)) {
            switch (operand) {
                case Slab slab -> {
                    slabs.add(slab);
                    steps.add(Operator.NEXT_SLAB);
                }
                case Combination combination -> {
                    slabs.addAll(combination.slabs);
                    steps.addAll(combination.steps);
                }
                case Points _ ->
                    throw new IllegalArgumentException(
                            "A list of points has an order, so it cannot be combined as a set");
            }
        }
        steps.add(operator);
        return new Combination(slabs, steps);
    }

    @Override
    public Selection within(Shape shape) {
        if (shape.rank() == 0) {
            throw new IllegalArgumentException("A combination of slabs does not fit the shape " + shape);
        }
        List<Slab> closed = slabs.stream().map(slab -> slab.close(shape)).toList();
        return closed.equals(slabs) ? this : new Combination(closed, steps);
    }

    @Override
    public int rank() {
        return slabs.stream().mapToInt(Slab::rank).max().orElseThrow();
    }

    @Override
    public long elementCount() {
        long count = elementCount;
        if (count < 0) {
            count = sweep().count();
            elementCount = count;
        }
        return count;
    }

    @Override
    public Selection bounds() {
        return sweep().bounds();
    }

    @Override
    public void forEachRun(RunConsumer consumer) {
        sweep().forEachRun(consumer);
    }

    private Sweep sweep() {
        int rank = rank();
        if (rank == 0 || slabs.stream().anyMatch(slab -> slab.rank() != rank)) {
            throw new IllegalStateException(
                    "Some slabs leave axes out; tie the selection to a shape with within(shape)");
        }
        boolean[] stack = new boolean[slabs.size()];
        return new Sweep(slabs, inside -> evaluate(inside, stack));
    }

    private boolean evaluate(BitSet inside, boolean[] stack) {
        int depth = 0;
        int slab = 0;
        for (Operator step : steps) {
            if (step == Operator.NEXT_SLAB) {
                stack[depth++] = inside.get(slab++);
            } else {
                depth--;
                stack[depth - 1] = step.apply(stack[depth - 1], stack[depth]);
            }
        }
        return stack[0];
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Combination that && slabs.equals(that.slabs) && steps.equals(that.steps);
    }

    @Override
    public int hashCode() {
        return slabs.hashCode();
    }

    @Override
    public String toString() {
        return "a combination of " + slabs.size() + " slabs from " + slabs.getFirst();
    }
}
