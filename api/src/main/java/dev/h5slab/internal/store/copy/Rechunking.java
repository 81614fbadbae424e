package dev.h5slab.internal.store.copy;

import static java.util.Objects.requireNonNull;

import java.util.List;
import java.util.Objects;
import java.util.function.BiConsumer;

/**
 * Cuts a dataset into boxes of whole new chunks, so that each is encoded once, by halving it. Where the budget allows,
 * an old chunk lies in one box, and is decoded once. A new chunk in which nothing was stored is in no box.
 */
final class Rechunking {
    /** Decoding a chunk again for each of many boxes is so slow that a box may grow this much to spare that. */
    private static final int STRETCH = 8;

    private final long[] oldChunk;
    private final long[] newChunk;
    private final long budget;
    private final BiConsumer<Box, List<Box>> action;

    /**
     * Takes chunks of ones for storage that has none.
     *
     * @param budget the usual limit on the elements of a box of several new chunks
     * @param action is given each box, and the stored parts of it
     */
    Rechunking(long[] oldChunk, long[] newChunk, long budget, BiConsumer<Box, List<Box>> action) {
        this.oldChunk = oldChunk;
        this.newChunk = newChunk;
        this.budget = budget;
        this.action = action;
    }

    static boolean cover(List<Box> parts, Box box) {
        return parts.stream().mapToDouble(Box::elementCount).sum() >= box.elementCount();
    }

    /** Takes a box that starts at a new chunk, and the stored parts of it. */
    void cut(Box box, List<Box> stored) {
        if (stored.isEmpty()) {
            return;
        }
        int free = firstAxis(box, true);
        int axis = free >= 0 ? free : firstAxis(box, false);
        double limit = (double) budget * (free >= 0 ? 1 : STRETCH);
        if (axis < 0 || (box.elementCount() <= limit && cover(stored, box))) {
            action.accept(box, stored);
            return;
        }
        long middle = middle(box, axis);
        cutBetween(box, stored, axis, box.origin[axis], middle);
        cutBetween(box, stored, axis, middle, box.end(axis));
    }

    private void cutBetween(Box box, List<Box> stored, int axis, long from, long to) {
        cut(
                requireNonNull(box.between(axis, from, to)),
                stored.stream()
                        .map(part -> part.between(axis, from, to))
                        .filter(Objects::nonNull)
                        .toList());
    }

    /** The first axis along which the box has several new chunks and, if asked, several old ones; or else -1. */
    private int firstAxis(Box box, boolean severalOld) {
        for (int axis = 0; axis < newChunk.length; axis++) {
            if (box.lengths[axis] > Math.max(newChunk[axis], severalOld ? oldChunk[axis] : 0)) {
                return axis;
            }
        }
        return -1;
    }

    /** An edge of new chunks inside the box: the one at or just past an edge of old chunks, if there is such. */
    private long middle(Box box, int axis) {
        long start = box.origin[axis];
        long half = start + box.lengths[axis] / 2;
        long oldEdge = half - half % oldChunk[axis];
        if (oldEdge <= start && oldChunk[axis] < box.end(axis) - oldEdge) {
            oldEdge += oldChunk[axis];
        }
        long chunks = Math.ceilDiv((oldEdge > start ? oldEdge : half) - start, newChunk[axis]);
        return start + Math.clamp(chunks, 1, (box.lengths[axis] - 1) / newChunk[axis]) * newChunk[axis];
    }
}
