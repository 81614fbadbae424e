package dev.h5slab.internal.transfer;

import dev.h5slab.internal.codec.Workspace;
import dev.h5slab.internal.file.ChunkCache;
import dev.h5slab.internal.memory.Buffer;
import dev.h5slab.internal.memory.Strides;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Moves raw chunks through libhdf5, and filters, converts and scatters them on all cores. */
final class ChunksRoute {
    /** Less work than this is done before a helper has woken. */
    private static final long PARALLEL_BYTES = 128 << 10;

    private final Transfer transfer;
    private final Chunks chunks;
    private final ChunkCache cache;
    private final long[] chunk;
    private final long[] strides;
    private final long chunkBytes;
    private final boolean replacesElements;

    private ChunksRoute(Transfer transfer) {
        this.transfer = transfer;
        chunks = new Chunks(transfer.dataset, transfer.info);
        cache = transfer.dataset.file().chunkCache();
        chunk = transfer.unit();
        strides = Strides.dense(chunk, transfer.bufferType.size());
        chunkBytes = transfer.info.chunkBytes();
        replacesElements = transfer.writing && transfer.setsEveryMember();
    }

    static void run(Transfer transfer) {
        var route = new ChunksRoute(transfer);
        var pace = new Pace(transfer);
        long[] chunk = route.chunk;
        if (transfer.slab != null) {
            route.run(pace, Grid.pieces(transfer.slab, chunk));
        } else {
            Grid.forEachBatch(
                    transfer.selection,
                    chunk[chunk.length - 1],
                    Grid.WHOLE,
                    runs -> route.run(pace, Grid.group(runs, chunk)));
        }
    }

    private void run(Pace pace, Iterator<List<Region>> pieces) {
        Iterator<List<Region>> remaining = pieces;
        if (!transfer.writing && transfer.bytes() < PARALLEL_BYTES && !pace.hasListener()) {
            // Small reads mostly hit the cache, and then need neither helpers nor buffers.
            var misses = new ArrayList<List<Region>>();
            while (pieces.hasNext()) {
                List<Region> piece = pieces.next();
                if (!readCached(transfer.ports, piece, Grid.origin(piece.getFirst(), chunk))) {
                    misses.add(piece);
                }
            }
            if (misses.isEmpty()) {
                return;
            }
            remaining = misses.iterator();
        }
        double touched = Planner.touchedBytes(transfer);
        int threads =
                touched < PARALLEL_BYTES ? 1 : (int) Math.min(transfer.options.parallelism(), touched / chunkBytes);
        Round.runAll(transfer, pace, remaining, Math.max(1, threads), Worker::new);
    }

    private boolean readCached(List<Port> ports, List<Region> piece, long[] origin) {
        try (ChunkCache.Entry entry = cache.get(new ChunkCache.Key(transfer.dataset.state(), origin))) {
            if (entry != null) {
                moveInChunk(ports, piece, origin, entry.bytes());
            }
            return entry != null;
        }
    }

    private void moveInChunk(List<Port> ports, List<Region> piece, long[] origin, MemorySegment decoded) {
        long zero = 0;
        for (int axis = 0; axis < origin.length; axis++) {
            zero -= origin[axis] * strides[axis];
        }
        transfer.moveInBox(ports, piece, decoded, zero, strides);
    }

    /** The number of the chunk's elements that lie within the dataset. */
    private long elementsAt(long[] origin) {
        long elements = 1;
        for (int axis = 0; axis < origin.length; axis++) {
            elements *= Math.min(chunk[axis], transfer.info.shape().length(axis) - origin[axis]);
        }
        return elements;
    }

    private final class Worker implements Round.Mover {
        private final List<Port> ports;
        private final Workspace workspace = Workspace.take();
        private final Buffer stored = Buffer.take(0);
        private final Buffer decoded = Buffer.take(0);
        private ChunkCache.@Nullable Entry toCache;

        Worker(List<Port> ports) {
            this.ports = ports;
        }

        @Override
        public void move(List<Region> piece) {
            long[] origin = Grid.origin(piece.getFirst(), chunk);
            // Points may repeat, so their number does not tell whether they cover the chunk.
            boolean whole = transfer.slab != null && Grid.elementCount(piece) == elementsAt(origin);
            if (transfer.writing) {
                write(piece, origin, whole);
            } else if (!readCached(ports, piece, origin)) {
                read(piece, origin, whole);
            }
        }

        /** The caller's own memory for a whole chunk, if it lies there just as it does in the file. */
        private @Nullable MemorySegment inPlace(List<Region> piece) {
            Region region = piece.getFirst();
            Port port = ports.getFirst();
            boolean same = transfer.isIdentity()
                    && port.segment.isNative()
                    && port.mapping == null
                    && region.elementCount() * transfer.bufferType.size() == chunkBytes
                    && Strides.isDense(chunk, port.strides, transfer.bufferType.size());
            return same ? port.segment.asSlice(port.offsetOf(region), chunkBytes) : null;
        }

        private void read(List<Region> piece, long[] origin, boolean whole) {
            transfer.askedLibrary = true;
            MemorySegment direct = whole ? inPlace(piece) : null;
            boolean keep = !whole && cache.canHold(chunkBytes);
            var key = new ChunkCache.Key(transfer.dataset.state(), origin);
            try {
                Supplier<MemorySegment> target =
                        () -> direct != null ? direct : keep ? newEntry() : decoded.resize(chunkBytes);
                MemorySegment bytes = chunks.load(origin, target, stored, workspace);
                if (bytes == null) {
                    MemorySegment fill = decoded.resize(transfer.bufferType.size());
                    transfer.info.prefill(fill);
                    transfer.moveInBox(ports, piece, fill, 0, new long[origin.length]);
                } else if (direct == null) {
                    if (toCache != null) {
                        cache.put(key, toCache);
                    }
                    moveInChunk(ports, piece, origin, bytes);
                }
            } finally {
                if (toCache != null) {
                    toCache.close();
                    toCache = null;
                }
            }
        }

        private MemorySegment newEntry() {
            toCache = new ChunkCache.Entry(chunkBytes);
            return toCache.bytes();
        }

        private void write(List<Region> piece, long[] origin, boolean whole) {
            MemorySegment bytes = whole ? inPlace(piece) : null;
            if (bytes == null) {
                MemorySegment own = decoded.resize(chunkBytes);
                // What lies beyond the dataset's edge becomes data if it grows, and gaps must not leak old memory.
                boolean blank = (whole && replacesElements)
                        ? elementsAt(origin) * transfer.bufferType.size() < chunkBytes || transfer.info.hasGaps()
                        : chunks.load(origin, () -> own, stored, workspace) == null;
                if (blank) {
                    transfer.info.prefill(own);
                }
                moveInChunk(ports, piece, origin, own);
                bytes = own;
            }
            chunks.store(origin, chunks.encode(bytes, workspace), 0);
        }

        @Override
        public void close() {
            decoded.close();
            stored.close();
            workspace.close();
        }
    }
}
