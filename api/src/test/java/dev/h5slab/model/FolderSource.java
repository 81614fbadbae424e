package dev.h5slab.model;

import dev.h5slab.source.ByteSource;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.io.RandomAccessFile;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;

/** A closed file and those beside it, as a server would give them. */
record FolderSource(Path path, Network network) implements ByteSource {
    /** The state of the way to the server, which all sources of a world share. */
    static final class Network {
        volatile boolean down;
        volatile boolean stalled;

        private void cross() throws IOException {
            if (down) {
                throw new IOException("The network is down");
            }
            while (stalled) {
                LockSupport.parkNanos(200_000);
                if (Thread.currentThread().isInterrupted()) {
                    throw new InterruptedIOException();
                }
            }
        }
    }

    @Override
    public long size() throws IOException {
        network.cross();
        return Files.size(path);
    }

    @Override
    public void read(long position, MemorySegment target) throws IOException {
        network.cross();
        byte[] bytes = new byte[(int) target.byteSize()];
        try (var file = new RandomAccessFile(path.toFile(), "r")) {
            file.seek(position);
            file.readFully(bytes);
        }
        target.copyFrom(MemorySegment.ofArray(bytes));
    }

    @Override
    public ByteSource sibling(String name) {
        return new FolderSource(path.resolveSibling(name), network);
    }

    @Override
    public String name() {
        return "remote " + path.getFileName();
    }
}
