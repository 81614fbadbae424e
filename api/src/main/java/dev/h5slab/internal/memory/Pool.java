package dev.h5slab.internal.memory;

import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Keeps idle blocks within a budget. Large ones have their own, so that one of them cannot evict all the small. */
final class Pool {
    private static final long SMALLEST = 4096;

    private final long largeAbove;
    private final Shelf small;
    private final Shelf large;

    Pool(long smallBudget, long largeAbove, long largeBudget) {
        this.largeAbove = largeAbove;
        this.small = new Shelf(smallBudget);
        this.large = new Shelf(largeBudget);
    }

    Block take(long bytes) {
        long capacity = sizeClass(bytes);
        Block idle = shelfFor(capacity).remove(capacity);
        return idle != null ? idle : Block.allocate(capacity);
    }

    void give(Block block) {
        // Closing a shared arena waits for every thread, so it happens outside the shelf's lock.
        for (Block evicted : shelfFor(block.capacity()).add(block)) {
            evicted.free();
        }
    }

    private Shelf shelfFor(long capacity) {
        return capacity > largeAbove ? large : small;
    }

    /** Rounds up by at most an eighth, so that compressed chunks of slightly different sizes share a block. */
    private static long sizeClass(long bytes) {
        long step = Math.max(SMALLEST, Long.highestOneBit(bytes) / 8);
        return Math.multiplyExact(Math.max(1, Math.ceilDiv(bytes, step)), step);
    }

    private static final class Shelf {
        private static final int MAX_BLOCKS = 1024;

        private final ArrayDeque<Block> newestFirst = new ArrayDeque<>();
        private final long budget;
        private long bytes;

        Shelf(long budget) {
            this.budget = budget;
        }

        synchronized @Nullable Block remove(long capacity) {
            for (Iterator<Block> blocks = newestFirst.iterator(); blocks.hasNext(); ) {
                Block block = blocks.next();
                if (block.capacity() >= capacity && block.capacity() / 2 <= capacity) {
                    blocks.remove();
                    bytes -= block.capacity();
                    return block;
                }
            }
            return null;
        }

        /** Returns the blocks that no longer fit. */
        synchronized List<Block> add(Block block) {
            if (block.capacity() > budget) {
                return List.of(block);
            }
            newestFirst.addFirst(block);
            bytes += block.capacity();
            List<Block> evicted = new ArrayList<>();
            while (bytes > budget || newestFirst.size() > MAX_BLOCKS) {
                Block oldest = newestFirst.removeLast();
                bytes -= oldest.capacity();
                evicted.add(oldest);
            }
            return evicted;
        }
    }
}
