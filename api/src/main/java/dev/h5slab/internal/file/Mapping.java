package dev.h5slab.internal.file;

import dev.h5slab.error.Hdf5Exception;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** A read-only mapping of a whole file, made on first use, and the watch for that file being truncated. */
public final class Mapping {
    private record Mapped(Arena arena, MemorySegment bytes, RandomAccessFile probe) {}

    private static final Map<MemorySegment.Scope, Mapping> BY_SCOPE = new ConcurrentHashMap<>();

    private final DiskFile disk;
    private final long length;
    private volatile boolean truncated;
    private volatile @Nullable Mapped mapped;
    private volatile boolean unavailable;
    private volatile @Nullable Canary canary;

    Mapping(DiskFile disk) {
        this.disk = disk;
        this.length = disk.length().orElse(0);
    }

    /**
     * Returns the mapping that a segment is part of, if any. C code must not touch one, since a fault there is fatal.
     */
    public static @Nullable Mapping owning(MemorySegment segment) {
        return segment.isMapped() ? BY_SCOPE.get(segment.scope()) : null;
    }

    /** Returns the file's bytes, or null if it cannot be mapped or its path now names another. */
    public @Nullable MemorySegment bytes() {
        Mapped current = mapped;
        return current != null ? current.bytes() : unavailable ? null : map();
    }

    @SuppressWarnings("MustBeClosedChecker") // by close
    private synchronized @Nullable MemorySegment map() {
        if (mapped == null && !unavailable) {
            Arena arena = Arena.ofShared();
            try {
                MemorySegment bytes = disk.onChannel(
                        StandardOpenOption.READ,
                        channel -> channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena));
                // Unlike a channel, this survives the interruption of a reader.
                var probe = new RandomAccessFile(disk.path().toFile(), "r");
                mapped = new Mapped(arena, bytes, probe);
                BY_SCOPE.put(arena.scope(), this);
                if (!disk.isVerified()) {
                    close();
                    mapped = null;
                } else if (bytes.byteSize() == length) {
                    placeCanary(probe);
                }
            } catch (IOException | Hdf5Exception notMappable) {
                unavailable = true;
                arena.close();
            }
        }
        Mapped current = mapped;
        return current == null ? null : current.bytes();
    }

    private void placeCanary(RandomAccessFile file) {
        try {
            canary = Canary.of(file, length);
        } catch (IOException shrinking) {
            // Without one, each read measures the file.
        }
    }

    /**
     * Runs a copy from the mapping. Compiled code passes over a fault, and the JVM throws for it only at its next poll,
     * which the native call that measures the file provides.
     */
    public void guard(Runnable copy) {
        try {
            boolean whole = false;
            try {
                copy.run();
                Canary watch = canary;
                Mapped current = mapped;
                whole = watch != null && current != null && watch.isAlive(current.bytes());
            } finally {
                if (!whole) {
                    checkWhole();
                }
            }
        } catch (InternalError fault) {
            throw truncation(fault);
        }
    }

    /**
     * Throws if the file has shrunk. Both libhdf5 and the mapping's last page give zeros for the bytes that it lost.
     */
    public void checkWhole() {
        Mapped current = mapped;
        try {
            if ((current == null
                            ? disk.length().orElse(length)
                            : current.probe().length())
                    < length) {
                truncated = true;
            }
        } catch (IOException failure) {
            if (unavailable) {
                throw new IllegalStateException("The file " + disk.path() + " is closed", failure);
            }
            throw DiskFile.failure(failure);
        }
        checkNeverTruncated();
    }

    /** Throws if the file was ever seen to shrink, after which cached chunks may hold zeros too. */
    public void checkNeverTruncated() {
        if (truncated) {
            throw truncation(null);
        }
    }

    private static Hdf5Exception truncation(@Nullable InternalError fault) {
        return new Hdf5Exception(
                Hdf5Exception.Kind.CORRUPT, "The file was truncated while it was open", List.of(), fault);
    }

    synchronized void close() {
        Mapped current = mapped;
        boolean closedAlready = unavailable;
        unavailable = true;
        if (current != null && !closedAlready) {
            BY_SCOPE.remove(current.arena().scope());
            try (RandomAccessFile _ = current.probe()) {
                current.arena().close();
            } catch (IOException failure) {
                throw DiskFile.failure(failure);
            }
        }
    }
}
