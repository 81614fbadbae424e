package dev.h5slab.space;

import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;

/**
 * Walks a set expression over slabs, one axis at a time. Each axis is cut into spans within which no slab starts or
 * stops, so the cost follows the number of edges and not the number of elements.
 */
final class Sweep {
    private interface SpanConsumer {
        void accept(long start, long end, BitSet inside);
    }

    private final List<Slab> slabs;
    private final Predicate<BitSet> selected;
    private final int lastAxis;
    private final BitSet everySlab = new BitSet();

    /** {@code selected} tells, from the slabs that hold an element, whether the expression holds it. */
    Sweep(List<Slab> slabs, Predicate<BitSet> selected) {
        this.slabs = slabs;
        this.selected = selected;
        this.lastAxis = slabs.getFirst().rank() - 1;
        everySlab.set(0, slabs.size());
    }

    long count() {
        return count(0, everySlab);
    }

    private long count(int axis, BitSet candidates) {
        if (axis > lastAxis) {
            return selected.test(candidates) ? 1 : 0;
        }
        long[] sum = {0};
        forEachSpan(axis, candidates, (start, end, inside) -> {
            sum[0] = Math.addExact(sum[0], Math.multiplyExact(end - start, count(axis + 1, inside)));
        });
        return sum[0];
    }

    Selection bounds() {
        long[] first = new long[lastAxis + 1];
        long[] end = new long[lastAxis + 1];
        Arrays.fill(first, Long.MAX_VALUE);
        return widen(0, everySlab, first, end) ? Selection.between(first, end) : Selection.none();
    }

    private boolean widen(int axis, BitSet candidates, long[] first, long[] end) {
        if (axis > lastAxis) {
            return selected.test(candidates);
        }
        boolean[] any = {false};
        forEachSpan(axis, candidates, (from, to, inside) -> {
            if (widen(axis + 1, inside, first, end)) {
                any[0] = true;
                first[axis] = Math.min(first[axis], from);
                end[axis] = Math.max(end[axis], to);
            }
        });
        return any[0];
    }

    void forEachRun(Selection.RunConsumer consumer) {
        walk(0, everySlab, new long[lastAxis + 1], consumer);
    }

    private void walk(int axis, BitSet candidates, long[] position, Selection.RunConsumer consumer) {
        if (axis == lastAxis) {
            walkRow(candidates, position, consumer);
            return;
        }
        forEachSpan(axis, candidates, (start, end, inside) -> {
            if (end - start == 1 || count(axis + 1, inside) > 0) {
                for (long index = start; index < end; index++) {
                    position[axis] = index;
                    walk(axis + 1, inside, position, consumer);
                }
            }
        });
    }

    private void walkRow(BitSet candidates, long[] position, Selection.RunConsumer consumer) {
        long[] pending = {0};
        forEachSpan(lastAxis, candidates, (start, end, inside) -> {
            if (selected.test(inside)) {
                if (pending[0] > 0 && position[lastAxis] + pending[0] != start) {
                    consumer.accept(position, pending[0]);
                    pending[0] = 0;
                }
                position[lastAxis] = start - pending[0];
                pending[0] += end - start;
            }
        });
        if (pending[0] > 0) {
            consumer.accept(position, pending[0]);
        }
    }

    /** Visits the spans of an axis that lie in at least one of the candidates. */
    private void forEachSpan(int axis, BitSet candidates, SpanConsumer consumer) {
        var inside = new BitSet();
        long start = 0;
        while (start < Long.MAX_VALUE) {
            long end = Long.MAX_VALUE;
            inside.clear();
            for (int i = candidates.nextSetBit(0); i >= 0; i = candidates.nextSetBit(i + 1)) {
                Slice slice = slabs.get(i).slice(axis);
                inside.set(i, slice.contains(start));
                end = Math.min(end, slice.nextEdge(start));
            }
            if (!inside.isEmpty()) {
                consumer.accept(start, end, inside);
            }
            start = end;
        }
    }
}
