package dev.h5slab.internal.file;

import static java.util.Objects.requireNonNull;

import dev.h5slab.error.Hdf5Exception;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.channels.FileChannel;
import java.nio.file.StandardOpenOption;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A read-only mapping of a whole file, made on first use. */
public final class Mapping {
    private record Mapped(Arena arena, MemorySegment bytes, RandomAccessFile probe) {}

    private final DiskFile disk;
    private volatile @Nullable Mapped mapped;
    private volatile boolean unavailable;

    Mapping(DiskFile disk) {
        this.disk = disk;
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
                mapped = new Mapped(
                        arena, bytes, new RandomAccessFile(disk.path().toFile(), "r"));
                if (!disk.isVerified()) {
                    close();
                    mapped = null;
                }
            } catch (IOException | Hdf5Exception notMappable) {
                unavailable = true;
                arena.close();
            }
        }
        Mapped current = mapped;
        return current == null ? null : current.bytes();
    }

    /** Throws if the file has shrunk below {@code end}: the rest of its last page would read as zeros. */
    public void checkReaches(long end) {
        try {
            if (requireNonNull(mapped).probe().length() < end) {
                throw shrunk(null);
            }
        } catch (IOException failure) {
            if (unavailable) {
                throw new IllegalStateException("The file " + disk.path() + " is closed", failure);
            }
            throw DiskFile.failure(failure);
        }
    }

    public static Hdf5Exception shrunk(@Nullable InternalError fault) {
        return new Hdf5Exception(
                Hdf5Exception.Kind.CORRUPT, "The file was truncated while it was open", List.of(), fault);
    }

    synchronized void close() {
        Mapped current = mapped;
        boolean closedAlready = unavailable;
        unavailable = true;
        if (current != null && !closedAlready) {
            try (RandomAccessFile _ = current.probe()) {
                current.arena().close();
            } catch (IOException failure) {
                throw DiskFile.failure(failure);
            }
        }
    }
}
