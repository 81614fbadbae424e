package dev.h5slab.internal.store;

import java.lang.foreign.MemorySegment;

/** Takes encoded chunks, from any thread. */
public interface ChunkSink {
    /** Takes native memory that is good only for the call, and in which no filter was skipped. */
    void store(long[] origin, MemorySegment bytes);
}
