package dev.h5slab.internal.stream;

import dev.h5slab.internal.exec.Scheduler;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A bounded set of buffers. One thread at a time fills them, helpers encode them in any order, and whoever
 * finishes the oldest buffer commits it and those that waited behind it.
 */
final class AppendPipeline {
    private static final long USUAL_BUFFER_BYTES = 1 << 20;
    private static final long LARGEST_BUFFER_BYTES = 256 << 20;
    private static final long BUDGET = 64 << 20;

    /** libhdf5 takes kilobytes for each chunk of a write, however small the chunk. */
    private static final long MOST_LAYERS = 256;

    private final AppendTarget target;
    private final Scheduler scheduler;
    private final long bufferRows;
    private final int bufferLimit;

    /** The buffers that were sent, oldest first. Some may be committed already. */
    private final ArrayDeque<RowBuffer> sent = new ArrayDeque<>();

    private final ArrayDeque<RowBuffer> idle = new ArrayDeque<>();
    private final Queue<RowBuffer> uncommitted = new ConcurrentLinkedQueue<>();
    private final ReentrantLock committing = new ReentrantLock();
    private @Nullable RowBuffer filling;

    /** The length that the dataset will have once the sent buffers are committed. */
    private long end;

    AppendPipeline(AppendTarget target) {
        this.target = target;
        this.scheduler = target.scheduler();
        long rowBytes = Math.max(
                1,
                Math.multiplyExact(
                        target.shapeOf(1).elementCount(), target.type().size()));
        long chunkRows = target.chunkRows();
        this.bufferRows = chunkRows > LARGEST_BUFFER_BYTES / rowBytes
                ? Math.max(1, LARGEST_BUFFER_BYTES / rowBytes)
                : chunkRows * Math.clamp(USUAL_BUFFER_BYTES / (chunkRows * rowBytes), 1, MOST_LAYERS);
        this.bufferLimit = Math.clamp(BUDGET / (bufferRows * rowBytes), 2, scheduler.helpers() + 3);
    }

    void checkSound() {
        target.checkSound();
    }

    void checkRoom(long rows) {
        target.checkRoom(filling == null ? nextStart() : end + filling.rows(), rows);
    }

    /** Returns the buffer to fill, which has room for at least one row. */
    RowBuffer current() {
        RowBuffer buffer = filling;
        return buffer != null ? buffer : begin();
    }

    private long nextStart() {
        if (uncommitted.isEmpty()) {
            // Somebody else may have resized the dataset meanwhile.
            end = target.length();
        }
        return end;
    }

    private RowBuffer begin() {
        while (!sent.isEmpty() && (sent.size() == bufferLimit || sent.element().isCommitted())) {
            reclaim();
        }
        target.checkSound();
        long start = nextStart();
        target.checkRoom(start, 1);
        RowBuffer buffer = idle.isEmpty() ? new RowBuffer(target, bufferRows) : idle.pop();
        long intoChunk = start % target.chunkRows();
        long room = intoChunk == 0 ? bufferRows : Math.min(bufferRows, target.chunkRows() - intoChunk);
        buffer.reset(Math.min(room, target.maxLength() - start));
        filling = buffer;
        return buffer;
    }

    private void reclaim() {
        RowBuffer oldest = sent.remove();
        Throwable failure = oldest.task == null ? null : scheduler.await(oldest.task);
        if (failure != null) {
            target.fail(failure);
        }
        // The task that commits this buffer may belong to a later one, and still be at it.
        commitFinished();
        idle.push(oldest);
    }

    void added(RowBuffer buffer, long rows) {
        buffer.add(rows);
        if (buffer.room() == 0) {
            send(buffer);
        }
    }

    private void send(RowBuffer buffer) {
        filling = null;
        try {
            submit(buffer);
        } catch (RuntimeException | Error failure) {
            // The buffer will never be committed, so no later one may be.
            target.fail(failure);
            throw failure;
        }
        if (scheduler.helpers() == 0) {
            reclaim();
        }
    }

    private void submit(RowBuffer buffer) {
        // Rows that continue a chunk have to be merged with it when they are committed.
        boolean ownsItsChunks = end % target.chunkRows() == 0 && bufferRows >= target.chunkRows();
        end += buffer.rows();
        sent.add(buffer);
        uncommitted.add(buffer);
        buffer.task = scheduler.submit(() -> {
            if (ownsItsChunks) {
                target.encode(buffer);
            }
            buffer.finish();
            commitFinished();
        });
    }

    private void commitFinished() {
        committing.lock();
        try {
            for (RowBuffer buffer = uncommitted.peek();
                    buffer != null && buffer.isFinished();
                    buffer = uncommitted.peek()) {
                target.commit(buffer);
                uncommitted.remove();
                buffer.markCommitted();
            }
        } finally {
            committing.unlock();
        }
    }

    /** Returns once every buffer is committed or, after a failure, dropped. */
    void store() {
        RowBuffer buffer = filling;
        try {
            if (buffer != null && buffer.rows() > 0) {
                send(buffer);
            } else if (buffer != null) {
                filling = null;
                idle.push(buffer);
            }
        } finally {
            while (!sent.isEmpty()) {
                reclaim();
            }
        }
        target.checkSound();
    }

    void release() {
        idle.forEach(RowBuffer::free);
        idle.clear();
    }
}
