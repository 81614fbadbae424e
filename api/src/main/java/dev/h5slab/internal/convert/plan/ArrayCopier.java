package dev.h5slab.internal.convert.plan;

import dev.h5slab.internal.convert.loop.ByteCopy;
import dev.h5slab.internal.memory.Bulk;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** Runs steps over a strided array in an order that suits the caches. Each method tells whether all values fit. */
public final class ArrayCopier {
    /** Members are converted one after the other over a block, which should stay in the first-level cache. */
    private static final int BLOCK_BYTES = 8192;

    private static final int LONGEST_BLOCK = 1 << 20;
    private static final int SHORT_ROW = 16;
    private static final int TILE = 64;

    /** Values that lie a multiple of this apart compete for a few sets of the cache, so fewer of them stay in it. */
    private static final int ALIASING_STRIDE = 1024;

    private final MemberStep[] steps;
    private final boolean identity;
    private final long elementSize;
    private final long block;

    public ArrayCopier(List<MemberStep> steps, boolean identity, long elementSize) {
        this.steps = steps.toArray(new MemberStep[0]);
        this.identity = identity;
        this.elementSize = elementSize;
        boolean onePass = steps.size() == 1 && steps.getFirst().repeat() == null;
        this.block = onePass ? LONGEST_BLOCK : Math.max(TILE, BLOCK_BYTES / Math.max(1, elementSize));
    }

    public boolean array(
            MemorySegment src,
            long srcAt,
            long[] srcStrides,
            MemorySegment dst,
            long dstAt,
            long[] dstStrides,
            long[] lengths) {
        for (long length : lengths) {
            if (length == 0) {
                return true;
            }
        }
        return nest(new CopyAxes(lengths, srcStrides, dstStrides), 0, src, srcAt, dst, dstAt);
    }

    private boolean nest(CopyAxes axes, int axis, MemorySegment src, long srcAt, MemorySegment dst, long dstAt) {
        int left = axes.rank() - axis;
        if (left == 0) {
            return line(src, srcAt, elementSize, dst, dstAt, elementSize, 1);
        }
        if (left == 1) {
            return line(src, srcAt, axes.srcStride(axis), dst, dstAt, axes.dstStride(axis), axes.length(axis));
        }
        int last = axes.rank() - 1;
        if (left == 2 && isBulk(axes.srcStride(last), axes.dstStride(last)) && axes.length(axis) <= Integer.MAX_VALUE) {
            var row = new ByteCopy(Math.multiplyExact(axes.length(last), elementSize));
            return row.run(src, srcAt, axes.srcStride(axis), dst, dstAt, axes.dstStride(axis), (int) axes.length(axis));
        }
        if (left == 2) {
            return plane(axes, axis, axis + 1, src, srcAt, dst, dstAt);
        }
        boolean fit = true;
        for (long i = 0; fit && i < axes.length(axis); i++) {
            fit = nest(axes, axis + 1, src, srcAt + i * axes.srcStride(axis), dst, dstAt + i * axes.dstStride(axis));
        }
        return fit;
    }

    private boolean plane(
            CopyAxes axes, int slow, int fast, MemorySegment src, long srcAt, MemorySegment dst, long dstAt) {
        long width = axes.length(fast);
        boolean turn = width < SHORT_ROW && axes.length(slow) > width;
        int down = turn ? fast : slow;
        int across = turn ? slow : fast;
        long rows = axes.length(down);
        long columns = axes.length(across);
        long srcPitch = axes.srcStride(down);
        long dstPitch = axes.dstStride(down);
        long srcStride = axes.srcStride(across);
        long dstStride = axes.dstStride(across);
        boolean transposed = srcPitch != 0 && Math.abs(srcPitch) < Math.abs(srcStride);
        long tileWidth = turn || transposed ? 4 * TILE : columns;
        if (transposed && srcStride % ALIASING_STRIDE == 0) {
            tileWidth = TILE;
        }
        for (long top = 0; top < rows; top += TILE) {
            long bottom = Math.min(rows, top + TILE);
            for (long column = 0; column < columns; column += tileWidth) {
                long count = Math.min(tileWidth, columns - column);
                for (long row = top; row < bottom; row++) {
                    long srcRow = srcAt + row * srcPitch + column * srcStride;
                    long dstRow = dstAt + row * dstPitch + column * dstStride;
                    if (!line(src, srcRow, srcStride, dst, dstRow, dstStride, count)) {
                        return false;
                    }
                }
            }
        }
        return true;
    }

    private boolean isBulk(long srcStride, long dstStride) {
        return identity && srcStride == elementSize && dstStride == elementSize;
    }

    public boolean line(
            MemorySegment src, long srcAt, long srcStride, MemorySegment dst, long dstAt, long dstStride, long count) {
        if (isBulk(srcStride, dstStride)) {
            Bulk.copy(src, srcAt, dst, dstAt, Math.multiplyExact(count, elementSize));
            return true;
        }
        for (long done = 0; done < count; done += block) {
            int part = (int) Math.min(block, count - done);
            for (MemberStep step : steps) {
                if (!step.run(
                        src, srcAt + done * srcStride, srcStride, dst, dstAt + done * dstStride, dstStride, part)) {
                    return false;
                }
            }
        }
        return true;
    }
}
