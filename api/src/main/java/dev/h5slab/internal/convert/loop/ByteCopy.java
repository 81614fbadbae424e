package dev.h5slab.internal.convert.loop;

import dev.h5slab.internal.memory.Bulk;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Copies values whose bytes stay the same. */
public record ByteCopy(long size) implements Operation {
    /** Up to this size, a loop of words beats a call of {@link MemorySegment#copy} for each value. */
    private static final int LONGEST_IN_WORDS = 64;

    /** By size, and made on first use. A race only makes one twice. */
    private static final @Nullable Kernel[] KERNELS = new Kernel[LONGEST_IN_WORDS + 1];

    @Override
    public boolean run(
            MemorySegment src, long srcAt, long srcStride, MemorySegment dst, long dstAt, long dstStride, int count) {
        if (srcStride == size && dstStride == size) {
            Bulk.copy(src, srcAt, dst, dstAt, Math.multiplyExact(size, count));
            return true;
        }
        Kernel kernel = kernel();
        if (kernel != null) {
            return kernel.run(src, srcAt, srcStride, dst, dstAt, dstStride, count);
        }
        for (int i = 0; i < count; i++) {
            Bulk.copy(src, srcAt + i * srcStride, dst, dstAt + i * dstStride, size);
        }
        return true;
    }

    /** Returns null if the values are too long for one. */
    @Nullable
    public Kernel kernel() {
        if (size == 0 || size > LONGEST_IN_WORDS) {
            return null;
        }
        Kernel kernel = KERNELS[(int) size];
        if (kernel == null) {
            kernel = Kernel.copying((int) size);
            KERNELS[(int) size] = kernel;
        }
        return kernel;
    }

    @Override
    public boolean mayFail() {
        return false;
    }
}
