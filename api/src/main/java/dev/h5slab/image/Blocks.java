package dev.h5slab.image;

import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.view.View;
import java.lang.foreign.SegmentAllocator;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The most recently used blocks of a stored image. Finding a block that is held allocates nothing. */
final class Blocks implements PixelStore {
    /** The size that blocks of a dataset without chunks grow to. */
    private static final long PLAIN_BLOCK_BYTES = 1 << 18;

    /** Bounds the heap that keeps track of very small chunks. */
    private static final long MAX_BLOCKS = 1 << 18;

    private final StoredImage source;
    private final SegmentAllocator allocator;
    private final int rank;
    private final long capacity;

    /** The lengths of the image and of a block: x, y, z. */
    private final long[] extent;

    private final long[] size;

    private final LinkedHashMap<Key, Block> held = new LinkedHashMap<>(16, 0.75f, true);
    private final Key probe = new Key();
    private @Nullable Block current;

    /** Memory whose load failed, kept so that failures do not use up the allocator. */
    private @Nullable Image spare;

    private long loadCount;

    Blocks(StoredImage source, Optional<Shape> chunk, long maxBytes, SegmentAllocator allocator) {
        this.source = source;
        this.allocator = allocator;
        rank = source.kind().rank();
        extent = xFirst(source.shape());
        size = chunk.map(Blocks::xFirst).orElse(new long[] {1, 1, 1});
        Arrays.setAll(size, k -> Math.min(size[k], extent[k]));
        if (chunk.isEmpty()) {
            // Sixteen blocks or more leave room for the eight that one linear sample can touch.
            grow(Math.min(PLAIN_BLOCK_BYTES, maxBytes / 16));
        }
        if (maxBytes < blockBytes()) {
            throw new IllegalArgumentException(
                    "A cache of " + maxBytes + " bytes cannot hold one block of " + blockBytes() + " bytes");
        }
        capacity = Math.min(MAX_BLOCKS, maxBytes / blockBytes());
    }

    private static long[] xFirst(Shape shape) {
        long[] lengths = {1, 1, 1};
        for (int k = 0; k < shape.rank(); k++) {
            lengths[k] = shape.length(shape.rank() - 1 - k);
        }
        return lengths;
    }

    private long blockBytes() {
        return Math.multiplyExact(size[0] * size[1] * size[2], source.format().pixelSize());
    }

    private void grow(long limit) {
        for (int k = 0; 2 * blockBytes() <= limit && !Arrays.equals(size, extent); k = (k + 1) % 3) {
            size[k] = Math.min(2 * size[k], extent[k]);
        }
    }

    long loadCount() {
        return loadCount;
    }

    @Override
    public void load(long x, long y, long z, int[] elements) {
        Block block = find(x, y, z);
        block.pixels.load(x - block.x, y - block.y, z - block.z, elements);
    }

    @Override
    public void store(long x, long y, long z, int[] elements) {
        throw new UnsupportedOperationException("A cache only reads; write with StoredImage.write");
    }

    private Block find(long x, long y, long z) {
        Block block = current;
        if (block != null && within(x - block.x, 0) && within(y - block.y, 1) && within(z - block.z, 2)) {
            return block;
        }
        probe.set(x - x % size[0], y - y % size[1], z - z % size[2]);
        block = held.get(probe);
        if (block == null) {
            block = fetch(probe.x, probe.y, probe.z);
        }
        current = block;
        return block;
    }

    private boolean within(long offset, int axis) {
        return offset >= 0 && offset < size[axis];
    }

    private Block fetch(long... origin) {
        current = null;
        Image memory = spare != null ? spare : obtainMemory();
        spare = memory;
        Slice[] stored = new Slice[rank];
        Slice[] used = new Slice[rank];
        for (int k = 0; k < rank; k++) {
            long length = Math.min(size[k], extent[k] - origin[k]);
            stored[rank - 1 - k] = Slice.range(origin[k], origin[k] + length);
            used[rank - 1 - k] = Slice.range(0, length);
        }
        source.read(Selection.of(stored), memory.slice(used));
        spare = null;
        loadCount++;
        var block = new Block(origin[0], origin[1], origin[2], memory, memory.pixels());
        held.put(new Key().set(block.x, block.y, block.z), block);
        return block;
    }

    private Image obtainMemory() {
        if (held.size() >= capacity) {
            return held.pollFirstEntry().getValue().memory;
        }
        long[] lengths = new long[rank];
        Arrays.setAll(lengths, axis -> size[rank - 1 - axis]);
        return Image.allocate(source.kind(), source.format(), Shape.of(lengths), allocator);
    }

    /** Copies a region block by block, so that each is visited once however small the cache. */
    void copy(List<Slice> region, Image target) {
        copy(region, withRank(target, region), new Slice[rank], new Slice[rank], new long[3], 0);
    }

    private void copy(List<Slice> region, View target, Slice[] from, Slice[] to, long[] corner, int axis) {
        if (axis == rank) {
            find(corner[0], corner[1], corner[2]).memory.view().slice(from).copyTo(target.slice(to));
            return;
        }
        Slice slice = region.get(axis);
        int k = rank - 1 - axis;
        long done = 0;
        while (done < slice.count()) {
            corner[k] = slice.start() + done * slice.stride();
            long offset = corner[k] % size[k];
            long count = Math.min(slice.count() - done, Math.ceilDiv(size[k] - offset, slice.stride()));
            from[axis] = Slice.of(offset, slice.stride(), count, 1);
            to[axis] = Slice.range(done, done + count);
            copy(region, target, from, to, corner, axis + 1);
            done += count;
        }
    }

    /** The target's memory with the region's axes, which differ from its own only by axes of length 1. */
    private View withRank(Image target, List<Slice> region) {
        View view = target.view();
        long[] given = view.byteStrides();
        int elements = target.format().elementCount();
        long[] lengths = new long[elements > 1 ? rank + 1 : rank];
        long[] strides = new long[lengths.length];
        int next = 0;
        for (int axis = 0; axis < lengths.length; axis++) {
            lengths[axis] = axis < rank ? region.get(axis).count() : elements;
            if (lengths[axis] > 1) {
                while (view.shape().length(next) == 1) {
                    next++;
                }
                strides[axis] = given[next++];
            }
        }
        return View.of(view.segment(), view.origin(), view.type(), Shape.of(lengths), strides);
    }

    private record Block(long x, long y, long z, Image memory, PixelStore pixels) {}

    /** A block's first pixel. Mutable, so that a look-up needs no new object. */
    private static final class Key {
        private long x;
        private long y;
        private long z;

        Key set(long newX, long newY, long newZ) {
            x = newX;
            y = newY;
            z = newZ;
            return this;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key && x == key.x && y == key.y && z == key.z;
        }

        @Override
        public int hashCode() {
            return Long.hashCode(((z * 1_000_003 + y) * 1_000_003 + x) * 0x9E3779B97F4A7C15L);
        }
    }
}
