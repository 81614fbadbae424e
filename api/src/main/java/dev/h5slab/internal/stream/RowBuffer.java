package dev.h5slab.internal.stream;

import dev.h5slab.internal.convert.Conversion;
import dev.h5slab.internal.exec.Scheduler;
import dev.h5slab.internal.memory.Buffer;
import dev.h5slab.internal.memory.Strides;
import dev.h5slab.internal.store.ChunkSink;
import dev.h5slab.space.Shape;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.Overflow;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Consecutive rows in the stored type, on their way from the caller to the file, with their chunks once encoded. */
final class RowBuffer implements ChunkSink {
    /** A chunk's stored bytes, which lie among the rows themselves if they have no buffer. */
    @SuppressWarnings("ArrayRecordComponent") // never compared
    private record Encoded(
            long[] origin, MemorySegment bytes, @Nullable Buffer buffer) {}

    private final AppendTarget target;
    private final long[] strides;
    private final long rowStride;
    private final Buffer buffer;
    private final MemorySegment memory;
    private final List<Encoded> encoded = new ArrayList<>();
    private long rows;
    private long limit;
    private volatile boolean finished;
    private volatile boolean committed;

    /** The task that encodes and commits these rows, once they were sent. */
    Scheduler.@Nullable Task task;

    RowBuffer(AppendTarget target, long capacity) {
        Shape shape = target.shapeOf(capacity);
        this.target = target;
        this.strides = Strides.dense(shape.toArray(), target.type().size());
        this.rowStride = strides[target.axis()];
        this.buffer = Buffer.take(
                Math.multiplyExact(shape.elementCount(), target.type().size()));
        this.memory = buffer.segment();
        // Nothing ever writes the gaps, nor the members that a record lacks.
        target.prefill(memory);
    }

    MemorySegment memory() {
        return memory;
    }

    long[] strides() {
        return strides;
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
        finished = false;
        committed = false;
        task = null;
    }

    void add(long count) {
        rows += count;
    }

    /** Sets the next rows, of these lengths, to the fill value. */
    void fillNext(long[] lengths) {
        var element =
                MemorySegment.ofArray(new byte[Math.toIntExact(target.type().size())]);
        target.prefill(element);
        Datatype bytes = Datatype.array(Datatype.UINT8, element.byteSize());
        Conversion.writing(bytes, bytes, Overflow.THROW)
                .copy(element, 0, new long[lengths.length], memory, end(), strides, lengths);
    }

    @Override
    public void store(long[] origin, MemorySegment bytes) {
        Buffer kept = memory.asOverlappingSlice(bytes).isPresent() ? null : Buffer.take(bytes.byteSize());
        var chunk = new Encoded(origin, kept == null ? bytes : kept.segment().copyFrom(bytes), kept);
        synchronized (encoded) {
            encoded.add(chunk);
        }
    }

    /** Says that no more chunks will come. */
    void finish() {
        finished = true;
    }

    boolean isFinished() {
        return finished;
    }

    boolean isEncoded() {
        return !encoded.isEmpty();
    }

    /** Passes the chunks on in the file's order, with their origins in a dataset where these rows begin at start. */
    void storeChunks(long start, ChunkSink sink) {
        encoded.sort((one, other) -> Arrays.compare(one.origin(), other.origin()));
        for (Encoded chunk : encoded) {
            chunk.origin()[target.axis()] += start;
            sink.store(chunk.origin(), chunk.bytes());
        }
    }

    void markCommitted() {
        for (Encoded chunk : encoded) {
            if (chunk.buffer() != null) {
                chunk.buffer().close();
            }
        }
        encoded.clear();
        committed = true;
    }

    boolean isCommitted() {
        return committed;
    }

    void free() {
        buffer.close();
    }
}
