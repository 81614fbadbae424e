package dev.h5slab.internal.codec;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.memory.Buffer;
import dev.h5slab.storage.Filter;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/**
 * Decodes zeros on a spare core, so that a dataset's codecs are loaded and compiled by the time that the caller has
 * allocated the memory to read it into. It happens once in a process for each last filter, and touches no file.
 */
public final class WarmUp implements Runnable {
    /** A smaller dataset is read before the JIT could gain anything. */
    private static final long LEAST_DATASET_BYTES = 64 << 20;

    private static final long CHUNK_BYTES = 256 << 10;

    /** Enough for the JIT's last tier to take up the shuffles' loops. */
    private static final int DECODES = 64;

    private static final Set<Integer> STARTED = ConcurrentHashMap.newKeySet();

    private final List<Filter> filters;
    private final long elementSize;

    private WarmUp(List<Filter> filters, long elementSize) {
        this.filters = filters;
        this.elementSize = elementSize;
    }

    /** Takes the filters of a dataset that has a {@link Pipeline}. */
    public static void start(List<Filter> filters, long elementSize, long elements) {
        if (!filters.isEmpty()
                && elementSize <= CHUNK_BYTES
                && elements >= LEAST_DATASET_BYTES / elementSize
                && Runtime.getRuntime().availableProcessors() > 1
                && STARTED.add(filters.getLast().id())) {
            var thread = new Thread(null, new WarmUp(filters, elementSize), "h5slab-warm-up", 0, false);
            thread.setDaemon(true);
            thread.start();
        }
    }

    @Override
    public void run() {
        long bytes = CHUNK_BYTES - CHUNK_BYTES % elementSize;
        try (Buffer buffer = Buffer.take(bytes);
                Workspace encoding = Workspace.take();
                Workspace decoding = Workspace.take()) {
            MemorySegment chunk = buffer.segment().fill((byte) 0);
            Pipeline pipeline = Pipeline.of(filters, elementSize, bytes);
            MemorySegment stored = pipeline.encode(chunk, encoding);
            for (int i = 0; i < DECODES; i++) {
                pipeline.decode(stored, 0, chunk, decoding);
            }
        } catch (CodecException | Hdf5Exception _) {
            // If it matters to the real chunks, their reader meets the same failure and reports it.
        }
    }
}
