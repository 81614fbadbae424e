package dev.h5slab.image;

import static java.util.Objects.requireNonNull;

import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import java.lang.foreign.SegmentAllocator;
import java.util.List;
import java.util.Optional;

/**
 * Reads a stored image through a bounded set of decoded blocks, dropping the least recently used. A block is a chunk,
 * if the dataset has chunks. Scrolling through planes decodes each chunk once if the cache holds all that one plane
 * crosses, or twice as many under a linear sampler.
 *
 * <p>A cache and its cursors serve one thread. They only read, and do not see later writes to a block that they hold.
 */
public final class ImageCache {
    private final StoredImage image;
    private final Blocks blocks;

    ImageCache(StoredImage image, Optional<Shape> chunk, long maxBytes, SegmentAllocator allocator) {
        this.image = image;
        this.blocks = new Blocks(image, chunk, maxBytes, allocator);
    }

    /** Returns a cursor without a sampler. */
    public PixelCursor cursor() {
        return new PixelCursor(blocks, image.kind(), image.format(), image.shape(), null);
    }

    /** Returns a cursor that reads through a sampler. */
    public PixelCursor cursor(Sampler sampler) {
        return new PixelCursor(blocks, image.kind(), image.format(), image.shape(), requireNonNull(sampler));
    }

    /**
     * Reads a region, such as one plane along any axis, as {@link StoredImage#read(Selection, Image)} does.
     *
     * @throws IllegalArgumentException also if a slice has blocks
     */
    public void read(Selection region, Image target) {
        List<Slice> slices = image.slicesFor(region, target);
        if (slices.stream().anyMatch(slice -> slice.block() != 1)) {
            throw new IllegalArgumentException("A cache cannot read the slices with blocks in " + region);
        }
        blocks.copy(slices, target);
    }

    /** Returns how many blocks have been read from the file, which tells whether the cache is large enough. */
    public long loadCount() {
        return blocks.loadCount();
    }
}
