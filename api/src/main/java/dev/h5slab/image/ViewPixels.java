package dev.h5slab.image;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;

import dev.h5slab.view.View;
import java.lang.foreign.MemorySegment;

/** The pixels of a view whose first {@code rank} axes are the image's, and whose next, if any, is the channels. */
final class ViewPixels implements PixelStore {
    private final MemorySegment segment;
    private final long origin;
    private final long strideX;
    private final long strideY;
    private final long strideZ;
    private final long elementStride;
    private final int elementSize;
    private final int elementCount;

    ViewPixels(View view, int rank) {
        long[] strides = view.byteStrides();
        segment = view.segment();
        origin = view.origin();
        strideX = strides[rank - 1];
        strideY = rank > 1 ? strides[rank - 2] : 0;
        strideZ = rank > 2 ? strides[rank - 3] : 0;
        elementStride = strides.length > rank ? strides[rank] : 0;
        elementCount = strides.length > rank ? (int) view.shape().length(rank) : 1;
        elementSize = (int) view.type().size();
    }

    @Override
    public void load(long x, long y, long z, int[] elements) {
        long offset = origin + x * strideX + y * strideY + z * strideZ;
        for (int k = 0; k < elementCount; k++, offset += elementStride) {
            elements[k] = switch (elementSize) {
                case Byte.BYTES -> segment.get(JAVA_BYTE, offset);
                case Short.BYTES -> segment.get(JAVA_SHORT_UNALIGNED, offset);
                default -> segment.get(JAVA_INT_UNALIGNED, offset);
            };
        }
    }

    @Override
    public void store(long x, long y, long z, int[] elements) {
        long offset = origin + x * strideX + y * strideY + z * strideZ;
        for (int k = 0; k < elementCount; k++, offset += elementStride) {
            switch (elementSize) {
                case Byte.BYTES -> segment.set(JAVA_BYTE, offset, (byte) elements[k]);
                case Short.BYTES -> segment.set(JAVA_SHORT_UNALIGNED, offset, (short) elements[k]);
                default -> segment.set(JAVA_INT_UNALIGNED, offset, elements[k]);
            }
        }
    }
}
