package dev.h5slab.internal.transfer;

import dev.h5slab.internal.exec.ParallelLoop;
import dev.h5slab.internal.file.ChunkCache;
import dev.h5slab.internal.grid.Grid;
import dev.h5slab.internal.grid.Region;
import dev.h5slab.internal.memory.Strides;
import dev.h5slab.internal.store.ChunkCoder;
import dev.h5slab.internal.store.ChunkSink;
import dev.h5slab.internal.store.ChunkStore;
import dev.h5slab.internal.store.MappedElements;
import dev.h5slab.internal.store.ReadAhead;
import dev.h5slab.storage.Storage;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Moves raw chunks through libhdf5, and filters, converts and scatters them on all cores. */
final class ChunksRoute implements TransferRoute {
    /** Less work than this is done before a helper has woken. */
    private static final long PARALLEL_BYTES = 128 << 10;

    private final @Nullable ChunkSink elsewhere;

    /** Writes to the dataset, or else hands the chunks of a write that covers them all to {@code elsewhere}. */
    ChunksRoute(@Nullable ChunkSink elsewhere) {
        this.elsewhere = elsewhere;
    }

    @Override
    public @Nullable String obstacle(Request request) {
        if (request.info.storage().layout() != Storage.Layout.CHUNKED) {
            return "the dataset is not chunked";
        }
        return request.info.pipeline() == null ? "only libhdf5 can decode these chunks" : null;
    }

    @Override
    public void run(Transfer transfer) {
        Request request = transfer.request;
        var chunks = new ChunkStore(request.dataset);
        ChunkSink sink = elsewhere != null ? elsewhere : chunks;
        double touched = Planner.touchedBytes(request);
        int threads = touched < PARALLEL_BYTES
                ? 1
                : (int) Math.clamp(
                        touched / request.info.chunkBytes(),
                        1,
                        transfer.context.scheduler().helpers() + 1);
        ReadAhead ahead = request.dataset.handle().file().source() == null
                ? null
                : ReadAhead.of(request.dataset, chunks::locateUncached);
        Function<List<Operand>, ParallelLoop.Worker<List<Region>>> workers =
                operands -> new Worker(transfer, chunks, sink, ahead, operands);
        if (ahead != null) {
            transfer.moveAsFetched(ahead, request.info.chunk(), threads, workers);
        } else {
            request.footprint.cutByChunk(request.info.chunk(), pieces -> transfer.move(pieces, threads, workers));
        }
    }

    private static final class Worker implements ParallelLoop.Worker<List<Region>> {
        private final Transfer transfer;
        private final Request request;
        private final ChunkStore chunks;
        private final ChunkSink sink;
        private final @Nullable ReadAhead ahead;
        private final List<Operand> operands;
        private final long[] chunk;
        private final long[] strides;
        private final long chunkBytes;
        /** Made when first needed, since small reads mostly hit the cache. */
        private @Nullable ChunkCoder coder;

        Worker(
                Transfer transfer,
                ChunkStore chunks,
                ChunkSink sink,
                @Nullable ReadAhead ahead,
                List<Operand> operands) {
            this.ahead = ahead;
            this.transfer = transfer;
            this.request = transfer.request;
            this.chunks = chunks;
            this.sink = sink;
            this.operands = operands;
            chunk = request.info.chunk();
            strides = Strides.dense(chunk, request.bufferType.size());
            chunkBytes = request.info.chunkBytes();
        }

        private ChunkCoder coder() {
            if (coder == null) {
                coder = new ChunkCoder(chunks);
            }
            return coder;
        }

        @Override
        public void accept(List<Region> piece) {
            long[] origin = Grid.origin(piece.getFirst(), chunk);
            // Points may repeat, so their number does not tell whether they cover the chunk.
            boolean whole = request.footprint.slab() != null && Grid.elementCount(piece) == elementsAt(origin);
            if (request.writing) {
                write(piece, origin, whole);
                return;
            }
            MemorySegment held = ahead == null ? null : ahead.arrival(piece).decoded();
            if (held != null) {
                moveInChunk(piece, origin, held);
                return;
            }
            try (ChunkCache.Entry cached = chunks.cached(origin)) {
                if (cached != null) {
                    moveInChunk(piece, origin, cached.bytes());
                } else {
                    read(piece, origin, whole);
                }
            }
        }

        /** The number of the chunk's elements that lie within the dataset. */
        private long elementsAt(long[] origin) {
            long elements = 1;
            for (int axis = 0; axis < origin.length; axis++) {
                elements *= Math.min(chunk[axis], transfer.shape().length(axis) - origin[axis]);
            }
            return elements;
        }

        private void moveInChunk(List<Region> piece, long[] origin, MemorySegment decoded) {
            long zero = 0;
            for (int axis = 0; axis < origin.length; axis++) {
                zero -= origin[axis] * strides[axis];
            }
            transfer.moveInBox(operands, piece, decoded, zero, strides);
        }

        /** The caller's own memory for a whole chunk, if it lies there just as it does in the file. */
        private @Nullable MemorySegment inPlace(List<Region> piece) {
            Region region = piece.getFirst();
            BoundView view = request.identity(operands);
            return view != null
                            && MappedElements.isSafeForLibrary(view.segment)
                            && region.elementCount() * request.bufferType.size() == chunkBytes
                            && Strides.isDense(chunk, view.place.strides(), request.bufferType.size())
                    ? view.segment.asSlice(view.place.offsetOf(region), chunkBytes)
                    : null;
        }

        private void read(List<Region> piece, long[] origin, boolean whole) {
            transfer.readFromFile = true;
            MemorySegment direct = whole ? inPlace(piece) : null;
            ReadAhead.Arrival arrival = ahead == null ? null : ahead.arrival(piece);
            MemorySegment decoded = arrival != null && arrival.isUnwritten()
                    ? null
                    : coder().load(origin, arrival == null ? null : arrival.chunk(), direct, !whole);
            if (decoded == null) {
                transfer.fill(operands, piece);
            } else if (direct == null) {
                moveInChunk(piece, origin, decoded);
            }
        }

        private void write(List<Region> piece, long[] origin, boolean whole) {
            MemorySegment bytes = whole ? inPlace(piece) : null;
            if (bytes == null) {
                bytes = coder().room();
                // What lies beyond the dataset's edge becomes data if it grows, and gaps must not leak old memory.
                boolean blank = (whole && request.setsEveryMember())
                        ? elementsAt(origin) * request.bufferType.size() < chunkBytes || request.info.hasGaps()
                        : coder().load(origin, bytes, false) == null;
                if (blank) {
                    request.info.prefill(bytes);
                }
                moveInChunk(piece, origin, bytes);
            }
            sink.store(origin, coder().encode(bytes));
        }

        @Override
        public void close() {
            if (coder != null) {
                coder.close();
            }
        }
    }
}
