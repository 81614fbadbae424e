package dev.h5slab.image;

import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import java.util.Arrays;
import java.util.Optional;

/** Sizes the blocks in which a stored image is read. A size is three lengths in pixels: x, y and z. */
final class BlockShape {
    private BlockShape() {}

    static long[] xFirst(Shape shape) {
        long[] lengths = {1, 1, 1};
        for (int k = 0; k < shape.rank(); k++) {
            lengths[k] = shape.length(shape.rank() - 1 - k);
        }
        return lengths;
    }

    /** Returns the part of a chunk that can lie in the image, or one pixel if there are no chunks. */
    static long[] ofChunk(Optional<Shape> chunk, Shape image) {
        long[] extent = xFirst(image);
        long[] size = chunk.map(BlockShape::xFirst).orElse(new long[] {1, 1, 1});
        Arrays.setAll(size, k -> Math.min(size[k], extent[k]));
        return size;
    }

    /** Doubles each length in turn, up to the extent, while that cannot pass a number of pixels. */
    static long[] grow(long[] size, long[] extent, long pixels) {
        for (int k = 0; 2 * size[0] * size[1] * size[2] <= pixels && !Arrays.equals(size, extent); k = (k + 1) % 3) {
            size[k] = Math.min(2 * size[k], extent[k]);
        }
        return size;
    }

    /** Returns the part of a slice that starts at its element {@code done} and lies in one block of this length. */
    static Slice within(Slice slice, long done, long length) {
        long start = slice.start() + done * slice.stride();
        long count = Math.min(slice.count() - done, Math.ceilDiv(length - start % length, slice.stride()));
        return Slice.of(start, slice.stride(), count, 1);
    }
}
