package dev.h5slab.internal.stream;

import static java.util.Objects.requireNonNull;

import dev.h5slab.internal.codec.Workspace;
import dev.h5slab.internal.convert.Conversion;
import dev.h5slab.internal.memory.Buffer;
import dev.h5slab.internal.memory.Strides;
import dev.h5slab.space.Shape;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.Overflow;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import org.jspecify.annotations.Nullable;

/** Consecutive rows in the stored type, on their way from the caller through the encoders to the file. */
final class Band {
    private final Sink sink;
    private final Shape shape;
    private final long[] strides;
    private final long rowStride;
    private final Buffer buffer;
    private final MemorySegment memory;
    private final Conversion bytewise;
    private final List<Crew.Job> jobs = new ArrayList<>();
    private final AtomicInteger unfinished = new AtomicInteger();

    private long rows;
    private long limit;

    /** The number of chunks along each axis. */
    private long[] grid = new long[0];

    private @Nullable Encoded[] encoded = new Encoded[0];
    private volatile @Nullable Throwable failure;
    private volatile boolean committed;

    /** A chunk's stored bytes, which lie in the band itself if they have no buffer. */
    private record Encoded(MemorySegment bytes, @Nullable Buffer buffer) {}

    Band(Sink sink, long capacity) {
        long elementBytes = sink.type().size();
        Datatype bytes = Datatype.array(Datatype.UINT8, elementBytes);
        this.sink = sink;
        this.shape = sink.shapeOf(capacity);
        this.strides = Strides.dense(shape.toArray(), elementBytes);
        this.rowStride = strides[sink.axis()];
        this.bytewise = Conversion.writing(bytes, bytes, Overflow.THROW);
        this.buffer = Buffer.take(Math.multiplyExact(shape.elementCount(), elementBytes));
        this.memory = buffer.segment();
        // Nothing ever writes the gaps, nor the members that a record lacks.
        sink.prefill(memory);
    }

    Shape shape() {
        return shape;
    }

    MemorySegment memory() {
        return memory;
    }

    long[] strides() {
        return strides;
    }

    List<Crew.Job> jobs() {
        return jobs;
    }

    long rows() {
        return rows;
    }

    long room() {
        return limit - rows;
    }

    /** The offset of the next row. */
    long end() {
        return rows * rowStride;
    }

    void reset(long rowLimit) {
        rows = 0;
        limit = rowLimit;
        committed = false;
        jobs.clear();
    }

    void add(long count) {
        rows += count;
    }

    /** Sets the next rows, of these lengths, to the fill value. */
    void fillNext(long[] lengths) {
        var element = MemorySegment.ofArray(new byte[Math.toIntExact(sink.type().size())]);
        sink.prefill(element);
        bytewise.copy(element, 0, new long[lengths.length], memory, end(), strides, lengths);
    }

    /** Ends the filling, and returns the number of parts to finish: the chunks to encode, or else 1. */
    int seal(boolean startsWithChunk) {
        grid = sink.shapeOf(rows).toArray();
        Arrays.setAll(grid, k -> Math.ceilDiv(grid[k], sink.chunk().length(k)));
        encoded = new Encoded[startsWithChunk && sink.encoder() != null ? Math.toIntExact(Strides.product(grid)) : 0];
        int parts = Math.max(1, encoded.length);
        unfinished.set(parts);
        return parts;
    }

    /** Encodes one chunk, on any thread, and tells whether it was the last. */
    boolean finish(int part) {
        try {
            if (isEncoded()) {
                encoded[part] = encode(origin(part));
            }
        } catch (RuntimeException | Error cause) {
            failure = cause;
        }
        return unfinished.decrementAndGet() == 0;
    }

    private long[] origin(int part) {
        long[] origin = Strides.unravel(part, grid);
        Arrays.setAll(origin, k -> origin[k] * sink.chunk().length(k));
        return origin;
    }

    private Encoded encode(long[] origin) {
        long[] chunk = sink.chunk().toArray();
        long[] lengths = sink.shapeOf(rows).toArray();
        long offset = 0;
        for (int k = 0; k < chunk.length; k++) {
            lengths[k] = Math.min(chunk[k], lengths[k] - origin[k]);
            offset += origin[k] * strides[k];
        }
        long elementBytes = sink.type().size();
        long chunkBytes = Strides.product(chunk) * elementBytes;
        boolean whole = Arrays.equals(lengths, chunk);
        if (whole && Strides.isDense(chunk, strides, elementBytes)) {
            MemorySegment inPlace = memory.asSlice(offset, chunkBytes);
            return sink.isFiltered() ? filter(inPlace) : new Encoded(inPlace, null);
        }
        try (Buffer gathered = Buffer.take(chunkBytes)) {
            if (!whole) {
                // What lies beyond the dataset's edge becomes data if it grows.
                sink.prefill(gathered.segment());
            }
            bytewise.copy(memory, offset, strides, gathered.segment(), 0, Strides.dense(chunk, elementBytes), lengths);
            return filter(gathered.segment());
        }
    }

    private Encoded filter(MemorySegment chunk) {
        try (Workspace workspace = Workspace.take()) {
            MemorySegment bytes = requireNonNull(sink.encoder()).encode(chunk, workspace);
            Buffer kept = Buffer.take(bytes.byteSize());
            return new Encoded(kept.segment().copyFrom(bytes), kept);
        }
    }

    boolean isFinished() {
        return unfinished.get() == 0;
    }

    boolean isEncoded() {
        return encoded.length > 0;
    }

    @Nullable
    Throwable failure() {
        return failure;
    }

    /** Passes each chunk's bytes with its origin in a dataset where this band starts at {@code start}. */
    void forEachChunk(long start, BiConsumer<long[], MemorySegment> action) {
        for (int part = 0; part < encoded.length; part++) {
            long[] origin = origin(part);
            origin[sink.axis()] += start;
            action.accept(origin, requireNonNull(encoded[part]).bytes());
        }
    }

    void markCommitted() {
        for (Encoded chunk : encoded) {
            if (chunk != null && chunk.buffer() != null) {
                chunk.buffer().close();
            }
        }
        committed = true;
    }

    boolean isCommitted() {
        return committed;
    }

    void free() {
        buffer.close();
    }
}
