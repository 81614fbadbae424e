package dev.h5slab.internal.virtual;

import dev.h5slab.internal.memory.Strides;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Finds the mappings that may hold some elements: a tree of bounding boxes. Interleaved mappings all have the same
 * bounds, so the position within their common stride counts as a further axis.
 */
final class MappingIndex {
    /** A box is a low and a high bound for each axis and each phase. A leaf has a mapping, and any other two halves. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Node(long[] box, @Nullable SourceMapping mapping, List<Node> halves) {}

    private final long[] periods;
    private final @Nullable Node root;

    MappingIndex(List<SourceMapping> mappings, int rank) {
        periods = new long[rank];
        for (SourceMapping mapping : mappings) {
            for (int axis = 0; axis < rank; axis++) {
                long stride = mapping.target.axes()[axis].stride();
                periods[axis] = stride == 1 ? periods[axis] : Strides.gcd(periods[axis], stride);
            }
        }
        var leaves = new ArrayList<Node>(mappings.size());
        for (SourceMapping mapping : mappings) {
            leaves.add(new Node(box(mapping.target.axes()), mapping, List.of()));
        }
        root = leaves.isEmpty() ? null : join(leaves);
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

    /** Halves the nodes along the axis on which they cover the least of their common bounds. */
    private static Node join(List<Node> nodes) {
        if (nodes.size() == 1) {
            return nodes.getFirst();
        }
        long[] box = nodes.getFirst().box().clone();
        int best = 0;
        double leastCover = Double.MAX_VALUE;
        for (int low = 0; low < box.length; low += 2) {
            double widths = 0;
            for (Node node : nodes) {
                box[low] = Math.min(box[low], node.box()[low]);
                box[low + 1] = Math.max(box[low + 1], node.box()[low + 1]);
                widths += (double) (node.box()[low + 1] - node.box()[low]);
            }
            double cover = widths / (double) (box[low + 1] - box[low]);
            best = cover < leastCover ? low : best;
            leastCover = Math.min(cover, leastCover);
        }
        int along = best;
        if (box.length > 0) {
            nodes.sort((one, other) -> Long.compare(one.box()[along], other.box()[along]));
        }
        int half = nodes.size() / 2;
        return new Node(box, null, List.of(join(nodes.subList(0, half)), join(nodes.subList(half, nodes.size()))));
    }

    /** Passes on at least every mapping that shares an element with these patterns, in no order. */
    void forEachNear(AxisPattern[] axes, Consumer<SourceMapping> found) {
        if (root != null) {
            search(root, box(axes), found);
        }
    }

    private static void search(Node node, long[] box, Consumer<SourceMapping> found) {
        for (int low = 0; low < box.length; low += 2) {
            if (box[low] >= node.box()[low + 1] || box[low + 1] <= node.box()[low]) {
                return;
            }
        }
        if (node.mapping() != null) {
            found.accept(node.mapping());
        }
        for (Node half : node.halves()) {
            search(half, box, found);
        }
    }
}
