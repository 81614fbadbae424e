package dev.h5slab.internal.stream;

import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A bounded set of bands. One thread at a time fills them, the crew encodes their chunks in any order, and whoever
 * finishes the oldest band commits it and those that waited behind it.
 */
final class Ring {
    private static final long USUAL_BAND_BYTES = 1 << 20;
    private static final long LARGEST_BAND_BYTES = 256 << 20;
    private static final long BUDGET = 64 << 20;

    /** libhdf5 takes kilobytes for each chunk of a write, however small the chunk. */
    private static final long MOST_LAYERS = 256;

    private final Sink sink;
    private final Crew crew;
    private final long bandRows;
    private final int bandLimit;

    /** The bands that were sent, oldest first. Some may be committed already. */
    private final ArrayDeque<Band> sent = new ArrayDeque<>();

    private final ArrayDeque<Band> idle = new ArrayDeque<>();
    private final Queue<Band> uncommitted = new ConcurrentLinkedQueue<>();
    private final ReentrantLock committing = new ReentrantLock();
    private @Nullable Band filling;

    /** The length that the dataset will have once the sent bands are committed. */
    private long end;

    Ring(Sink sink) {
        this.sink = sink;
        this.crew = sink.crew();
        long rowBytes = Math.max(
                1,
                Math.multiplyExact(sink.shapeOf(1).elementCount(), sink.type().size()));
        long chunkRows = sink.chunkRows();
        this.bandRows = chunkRows > LARGEST_BAND_BYTES / rowBytes
                ? Math.max(1, LARGEST_BAND_BYTES / rowBytes)
                : chunkRows * Math.clamp(USUAL_BAND_BYTES / (chunkRows * rowBytes), 1, MOST_LAYERS);
        this.bandLimit = Math.clamp(BUDGET / (bandRows * rowBytes), 2, crew.helpers() + 3);
    }

    void checkSound() {
        sink.checkSound();
    }

    void checkRoom(long rows) {
        sink.checkRoom(filling == null ? nextStart() : end + filling.rows(), rows);
    }

    /** Returns the band to fill, which has room for at least one row. */
    Band current() {
        Band band = filling;
        return band != null ? band : begin();
    }

    private long nextStart() {
        if (uncommitted.isEmpty()) {
            // Somebody else may have resized the dataset meanwhile.
            end = sink.length();
        }
        return end;
    }

    private Band begin() {
        while (!sent.isEmpty() && (sent.size() == bandLimit || sent.element().isCommitted())) {
            reclaim();
        }
        sink.checkSound();
        long start = nextStart();
        sink.checkRoom(start, 1);
        Band band = idle.isEmpty() ? new Band(sink, bandRows) : idle.pop();
        long intoChunk = start % sink.chunkRows();
        long room = intoChunk == 0 ? bandRows : Math.min(bandRows, sink.chunkRows() - intoChunk);
        band.reset(Math.min(room, sink.maxLength() - start));
        filling = band;
        return band;
    }

    private void reclaim() {
        Band oldest = sent.remove();
        for (Crew.Job job : oldest.jobs()) {
            Throwable failure = crew.await(job);
            if (failure != null) {
                sink.fail(failure);
            }
        }
        // The job that commits this band may belong to a later one, and still be at it.
        commitFinished();
        idle.push(oldest);
    }

    void added(Band band, long rows) {
        band.add(rows);
        if (band.room() == 0) {
            send(band);
        }
    }

    private void send(Band band) {
        filling = null;
        try {
            submit(band);
        } catch (RuntimeException | Error failure) {
            // The band will never be committed, so no later one may be.
            sink.fail(failure);
            throw failure;
        }
        if (crew.helpers() == 0) {
            reclaim();
        }
    }

    private void submit(Band band) {
        // Rows that continue a chunk have to be merged with it, which is left to libhdf5.
        int parts = band.seal(end % sink.chunkRows() == 0 && bandRows >= sink.chunkRows());
        end += band.rows();
        sent.add(band);
        uncommitted.add(band);
        for (int part = 0; part < parts; part++) {
            int chunk = part;
            band.jobs().add(crew.submit(() -> finish(band, chunk)));
        }
    }

    private void finish(Band band, int chunk) {
        if (band.finish(chunk)) {
            commitFinished();
        }
    }

    private void commitFinished() {
        committing.lock();
        try {
            for (Band band = uncommitted.peek(); band != null && band.isFinished(); band = uncommitted.peek()) {
                sink.commit(band);
                uncommitted.remove();
                band.markCommitted();
            }
        } finally {
            committing.unlock();
        }
    }

    /** Returns once every band is committed or, after a failure, dropped. */
    void store() {
        Band band = filling;
        try {
            if (band != null && band.rows() > 0) {
                send(band);
            } else if (band != null) {
                filling = null;
                idle.push(band);
            }
        } finally {
            while (!sent.isEmpty()) {
                reclaim();
            }
        }
        sink.checkSound();
    }

    void release() {
        idle.forEach(Band::free);
        idle.clear();
    }
}
