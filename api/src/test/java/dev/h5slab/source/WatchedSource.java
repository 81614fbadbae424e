package dev.h5slab.source;

import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.internal.lib.Library;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicLong;

/** A source as a user would write it, which counts what it is asked and lets a test step in. */
final class WatchedSource implements ByteSource {
    interface Hook {
        void beforeRead(int number, long position, long length) throws IOException;
    }

    final AtomicInteger reads = new AtomicInteger();
    final AtomicLong bytesRead = new AtomicLong();
    final AtomicInteger closes = new AtomicInteger();
    volatile Hook hook = (_, _, _) -> {};

    private final MemorySegment bytes;

    WatchedSource(Path file) {
        try {
            bytes = MemorySegment.ofArray(Files.readAllBytes(file));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    @Override
    public long size() {
        assertThat(Library.holdCount()).isZero();
        return bytes.byteSize();
    }

    @Override
    public void read(long position, MemorySegment target) throws IOException {
        assertThat(Library.holdCount()).isZero();
        bytesRead.addAndGet(target.byteSize());
        hook.beforeRead(reads.getAndIncrement(), position, target.byteSize());
        target.copyFrom(bytes.asSlice(position, target.byteSize()));
    }

    @Override
    public void close() {
        assertThat(Library.holdCount()).isZero();
        closes.incrementAndGet();
    }
}
