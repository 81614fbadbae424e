package dev.h5slab.internal.virtual;

import dev.h5slab.internal.memory.Strides;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/**
 * Finds the mappings that may hold some elements: a tree of bounding boxes. Interleaved mappings all have the same
 * bounds, so the position within their common stride counts as a further axis.
 */
final class MappingIndex {
    /** A box is a low and a high bound for each axis and each phase. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Entry(long[] box, SourceMapping mapping) {}

    /** A range of the entries and their common bounds, with two halves unless it is short. */
    private static final class Node {
        final int from;
        final int to;
        final long[] box;
        List<Node> halves = List.of();

        Node(int from, int to, int bounds) {
            this.from = from;
            this.to = to;
            this.box = new long[bounds];
        }
    }

    private static final int ENTRIES_PER_LEAF = 16;

    private final long[] periods;
    private final Entry[] entries;
    private final Node root;

    MappingIndex(List<SourceMapping> mappings, int rank) {
        periods = new long[rank];
        for (SourceMapping mapping : mappings) {
            for (int axis = 0; axis < rank; axis++) {
                long stride = mapping.target.axes()[axis].stride();
                periods[axis] = stride == 1 ? periods[axis] : Strides.gcd(periods[axis], stride);
            }
        }
        entries = new Entry[mappings.size()];
        for (int i = 0; i < entries.length; i++) {
            entries[i] = new Entry(box(mappings.get(i).target.axes()), mappings.get(i));
        }
        root = new Node(0, entries.length, 4 * rank);
        var unsplit = new ArrayDeque<>(List.of(root));
        while (!unsplit.isEmpty()) {
            Node node = unsplit.remove();
            split(node);
            unsplit.addAll(node.halves);
        }
    }

    private long[] box(AxisPattern[] axes) {
        long[] box = new long[4 * axes.length];
        for (int axis = 0; axis < axes.length; axis++) {
            AxisPattern pattern = axes[axis];
            long period = Math.max(1, periods[axis]);
            long phase = pattern.start() % period;
            long width = pattern.stride() % period == 0 ? pattern.block() : pattern.end() - pattern.start();
            boolean wraps = width > period - phase;
            box[4 * axis] = pattern.start();
            box[4 * axis + 1] = pattern.end();
            box[4 * axis + 2] = wraps ? 0 : phase;
            box[4 * axis + 3] = wraps ? period : phase + width;
        }
        return box;
    }

    /** Halves the entries along the axis on which they cover the least of their common bounds. */
    private void split(Node node) {
        int best = -1;
        double leastCover = Double.MAX_VALUE;
        for (int low = 0; low < node.box.length; low += 2) {
            double cover = bound(node, low);
            if (cover < leastCover) {
                best = low;
                leastCover = cover;
            }
        }
        if (best >= 0 && node.to - node.from > ENTRIES_PER_LEAF) {
            int along = best;
            Arrays.sort(entries, node.from, node.to, (one, other) -> Long.compare(one.box[along], other.box[along]));
            int middle = (node.from + node.to) >>> 1;
            node.halves =
                    List.of(new Node(node.from, middle, node.box.length), new Node(middle, node.to, node.box.length));
        }
    }

    /** Sets a node's bounds on one axis, and returns how many times its entries cover them. */
    private double bound(Node node, int low) {
        long start = Long.MAX_VALUE;
        long end = 0;
        double widths = 0;
        for (int i = node.from; i < node.to; i++) {
            long[] box = entries[i].box;
            start = Math.min(start, box[low]);
            end = Math.max(end, box[low + 1]);
            widths += (double) (box[low + 1] - box[low]);
        }
        node.box[low] = start;
        node.box[low + 1] = end;
        return widths / (double) (end - start);
    }

    /** Passes on at least every mapping that shares an element with these patterns, in no order. */
    void forEachNear(AxisPattern[] axes, Consumer<SourceMapping> found) {
        search(root, box(axes), found);
    }

    private void search(Node node, long[] box, Consumer<SourceMapping> found) {
        if (!meet(node.box, box)) {
            return;
        }
        for (Node half : node.halves) {
            search(half, box, found);
        }
        for (int i = node.from; node.halves.isEmpty() && i < node.to; i++) {
            if (meet(entries[i].box, box)) {
                found.accept(entries[i].mapping);
            }
        }
    }

    private static boolean meet(long[] one, long[] other) {
        for (int low = 0; low < other.length; low += 2) {
            if (other[low] >= one[low + 1] || other[low + 1] <= one[low]) {
                return false;
            }
        }
        return true;
    }
}
