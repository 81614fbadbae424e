package dev.h5slab.internal.file;

import dev.h5slab.internal.memory.Buffer;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Decoded chunks of one file's datasets, least recently used first. A write makes a dataset's entries unfindable. */
public final class ChunkCache {
    /** Which chunk, as of which version of its dataset. */
    public static final class Key {
        private final ObjectState dataset;
        private final long version;
        private final long[] origin;

        public Key(ObjectState dataset, long[] origin) {
            this.dataset = dataset;
            this.version = dataset.version();
            this.origin = origin;
        }

        @Override
        public boolean equals(@Nullable Object other) {
            return other instanceof Key key
                    && dataset.equals(key.dataset)
                    && version == key.version
                    && Arrays.equals(origin, key.origin);
        }

        @Override
        public int hashCode() {
            long hash = dataset.hashCode() + version;
            for (long coordinate : origin) {
                hash = (hash + coordinate) * 0x9E37_79B9_7F4A_7C15L;
            }
            return Long.hashCode(hash);
        }
    }

    /** A chunk, whose memory stays valid until every holder has closed it. */
    public static final class Entry implements AutoCloseable {
        private final Buffer buffer;
        private final MemorySegment bytes;
        private final AtomicInteger holders = new AtomicInteger(1);

        public Entry(long size) {
            buffer = Buffer.take(size);
            bytes = buffer.segment();
        }

        public MemorySegment bytes() {
            return bytes;
        }

        @Override
        public void close() {
            if (holders.decrementAndGet() == 0) {
                buffer.close();
            }
        }
    }

    /** Charged at the least, so that tiny chunks cannot fill the heap with entries. */
    private static final long SMALLEST_CHARGE = 4096;

    private final Map<Key, Entry> entries = new LinkedHashMap<>(16, 0.75f, true);
    private final long capacity;
    private long used;
    private boolean closed;

    ChunkCache(long capacity) {
        this.capacity = capacity;
    }

    public boolean canHold(long chunkBytes) {
        return chunkBytes <= capacity;
    }

    /** Returns the chunk, which the caller closes, or null. */
    public synchronized @Nullable Entry get(Key key) {
        Entry entry = entries.get(key);
        if (entry != null) {
            entry.holders.incrementAndGet();
        }
        return entry;
    }

    /** Keeps a chunk. The caller still closes it. */
    public synchronized void put(Key key, Entry entry) {
        if (!closed && entries.putIfAbsent(key, entry) == null) {
            entry.holders.incrementAndGet();
            used += charge(entry);
            trimTo(capacity);
        }
    }

    private void trimTo(long bytes) {
        for (Iterator<Entry> oldest = entries.values().iterator(); used > bytes; oldest.remove()) {
            Entry entry = oldest.next();
            used -= charge(entry);
            entry.close();
        }
    }

    private static long charge(Entry entry) {
        return Math.max(SMALLEST_CHARGE, entry.bytes.byteSize());
    }

    synchronized void close() {
        closed = true;
        trimTo(0);
    }
}
