package dev.h5slab.source;

import java.lang.foreign.MemorySegment;
import java.util.Optional;

/** A file in the caller's memory. */
record SegmentSource(MemorySegment bytes) implements ByteSource {
    @Override
    public long size() {
        return bytes.byteSize();
    }

    @Override
    public void read(long position, MemorySegment target) {
        target.copyFrom(bytes.asSlice(position, target.byteSize()));
    }

    @Override
    public String name() {
        return "<segment>";
    }

    @Override
    public Optional<MemorySegment> segment() {
        return Optional.of(bytes);
    }
}
