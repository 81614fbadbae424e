package dev.h5slab.internal.file;

import static java.util.Objects.requireNonNull;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.lib.H5F;
import dev.h5slab.internal.lib.Id;
import dev.h5slab.internal.lib.Library;
import dev.h5slab.storage.FileOptions;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/** Opens and creates files, on disk and in memory. */
public final class Opener {
    private static final long SMALLEST_USER_BLOCK = 512;
    private static final AtomicLong MEMORY_FILES = new AtomicLong();

    private Opener() {}

    public static OpenFile open(Path path, H5F.Mode mode, FileOptions options) {
        return open(path, mode, options, null);
    }

    /** Opens a file that takes its reach from {@code referrer}, or has its own if that is null. */
    static OpenFile open(Path path, H5F.Mode mode, FileOptions options, @Nullable Reach referrer) {
        Path real = DiskFile.locate(path);
        byte[] userBlock = mode.creates() ? options.userBlock() : new byte[0];
        OpenFile file;
        try (var _ = Library.lock();
                Id access = accessList(options)) {
            boolean closesAtExit = mode.writes() && ExitHook.admitWriter();
            if (mode == H5F.Mode.TRUNCATE) {
                checkNotInUse(real, access);
            }
            Object keyBefore = DiskFile.keyOf(real);
            long id = mode.creates()
                    ? H5F.create(real.toString(), mode, padded(userBlock.length), options.creationOrder(), access)
                    : H5F.open(real.toString(), mode, options.swmr(), access);
            var disk = new DiskFile(real, keyBefore == null ? DiskFile.keyOf(real) : keyBefore);
            Reach reach = referrer == null ? Reach.around(real, options) : referrer.from(real);
            file = adopt(id, path.toString(), disk, options, mode.writes(), reach);
            file.closesAtExit = closesAtExit;
        } catch (Hdf5Exception failure) {
            throw failure.at(path.toString(), null);
        }
        if (userBlock.length > 0) {
            try {
                requireNonNull(file.disk()).writeStart(userBlock);
            } catch (Hdf5Exception failure) {
                file.closeHandle();
                throw failure.at(path.toString(), null);
            }
        }
        return file;
    }

    /** Opens a writable copy of an image, or an empty file if there is none. */
    public static OpenFile inMemory(@Nullable MemorySegment image, FileOptions options) {
        if (options.swmr() || options.userBlock().length > 0) {
            throw new IllegalArgumentException("A file in memory can have neither SWMR nor a user block");
        }
        // libhdf5 refuses a name that is open already or that exists on disk.
        String name = "<memory " + MEMORY_FILES.incrementAndGet() + ">";
        try (Arena arena = Arena.ofConfined();
                var _ = Library.lock();
                Id access = accessList(options)) {
            if (image != null && image.byteSize() == 0) {
                throw new Hdf5Exception(Hdf5Exception.Kind.NOT_HDF5, "This is not an HDF5 file; it is empty");
            }
            H5F.useMemory(
                    access,
                    image == null || (image.isNative() && Mapping.owning(image) == null)
                            ? image
                            : arena.allocate(image.byteSize()).copyFrom(image));
            long id = image == null
                    ? H5F.create(name, H5F.Mode.TRUNCATE, 0, options.creationOrder(), access)
                    : H5F.open(name, H5F.Mode.WRITE, false, access);
            return adopt(id, name, null, options, true, Reach.around(null, options));
        } catch (Hdf5Exception failure) {
            throw failure.at(name, null);
        } catch (AssertionError wrapped) {
            throw Library.unwrap(wrapped);
        }
    }

    /** Clears the marks of a writer that died, and keeps all that it wrote. */
    public static void recover(Path path) {
        Path real = DiskFile.locate(path);
        try (var _ = Library.lock();
                Id access = accessList(FileOptions.defaults())) {
            if (SharedFile.allHandles().stream()
                    .map(OpenFile::disk)
                    .anyMatch(disk -> disk != null && disk.path().equals(real))) {
                throw new Hdf5Exception(Hdf5Exception.Kind.LOCKED, "The file is open in this process; close it first");
            }
            H5F.ignoreDeadWriter(access);
            long id = H5F.open(real.toString(), H5F.Mode.WRITE, false, access);
            try {
                H5F.keepWholeFile(id);
            } finally {
                H5F.close(id);
            }
        } catch (Hdf5Exception failure) {
            throw failure.at(path.toString(), null);
        }
    }

    private static Id accessList(FileOptions options) {
        return H5F.accessList(options.swmr(), options.locking(), OpenFile.nativeChunkCache(options));
    }

    private static OpenFile adopt(
            long id, String name, @Nullable DiskFile disk, FileOptions options, boolean writable, Reach reach) {
        OpenFile file;
        try {
            file = new OpenFile(id, name, disk, options, writable, reach);
        } catch (Hdf5Exception noRoot) {
            H5F.close(id);
            throw noRoot;
        }
        reach.adopt(file);
        return file;
    }

    /** libhdf5 empties a file before it tries the lock, which would destroy one that another process is using. */
    private static void checkNotInUse(Path path, Id access) {
        try {
            if (Files.exists(path)) {
                H5F.close(H5F.open(path.toString(), H5F.Mode.WRITE, false, access));
            }
        } catch (Hdf5Exception failure) {
            if (failure.kind() == Hdf5Exception.Kind.LOCKED) {
                throw failure;
            }
            if (failure.kind() == Hdf5Exception.Kind.UNCLOSED) {
                // A SWMR writer holds no lock, so this mark is all that tells of it.
                throw new Hdf5Exception(
                        failure.kind(), failure.reason() + " or delete the file", failure.frames(), null);
            }
        }
    }

    private static long padded(int userBlock) {
        return userBlock == 0 ? 0 : Math.max(SMALLEST_USER_BLOCK, Long.highestOneBit(2L * userBlock - 1));
    }
}
