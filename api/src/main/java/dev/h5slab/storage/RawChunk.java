package dev.h5slab.storage;

import java.lang.foreign.MemorySegment;

/**
 * A chunk as the file stores it.
 *
 * @param bytes the output of the filters
 * @param filterMask bit {@code i} is set if filter {@code i} was skipped for this chunk
 */
public record RawChunk(MemorySegment bytes, int filterMask) {}
