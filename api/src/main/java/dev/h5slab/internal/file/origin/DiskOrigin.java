package dev.h5slab.internal.file.origin;

import static java.util.Objects.requireNonNull;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.file.disk.FileNames;
import dev.h5slab.internal.file.disk.FileStamp;
import dev.h5slab.internal.file.disk.LocalPath;
import dev.h5slab.internal.lib.H5F;
import dev.h5slab.internal.lib.Id;
import dev.h5slab.storage.FileOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A file on a local disk. */
public final class DiskOrigin extends LocalOrigin {
    private static final long SMALLEST_USER_BLOCK = 512;

    private final String name;
    private final Path real;

    DiskOrigin(String name, Path real, List<Path> folders, FileAccessPolicy policy) {
        super(folders, policy);
        this.name = name;
        this.real = real;
    }

    /** The origin of a local path that the user gave, which need not exist. */
    public static DiskOrigin of(Path path, Path real, FileOptions options) {
        List<Path> folders = folders(path.toAbsolutePath(), real);
        return new DiskOrigin(path.toString(), real, folders, new FileAccessPolicy(folders.getLast(), options));
    }

    /** Resolved at once, so that a symbolic link that is later pointed at another run changes nothing. */
    static List<Path> folders(Path named, Path real) {
        Path own = requireNonNull(real.getParent());
        Path other = named.equals(real) ? own : LocalPath.resolve(requireNonNull(named.getParent()));
        return other.equals(own) ? List.of(own) : List.of(other, own);
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String libraryName() {
        return FileNames.toText(real);
    }

    @Override
    public Path path() {
        return real;
    }

    @Override
    public @Nullable FileStamp stamp() {
        return FileStamp.of(real);
    }

    @Override
    public long open(H5F.Mode mode, FileOptions options) {
        if (mode == H5F.Mode.TRUNCATE || (mode == H5F.Mode.RECOVER && !H5F.locks(options))) {
            checkNotInUse(mode, options);
        }
        if (mode == H5F.Mode.READ) {
            return H5F.open(libraryName(), mode, options.swmr(), H5F.readingAccessList(options));
        }
        try (Id access = H5F.accessList(mode, options)) {
            return mode.creates()
                    ? H5F.create(libraryName(), mode, userBlockSize(options), options.creationOrder(), access)
                    : H5F.open(libraryName(), mode, options.swmr(), access);
        }
    }

    /**
     * libhdf5 empties a file before it tries the lock, if it tries at all, which would destroy one that another process
     * is using.
     */
    private void checkNotInUse(H5F.Mode mode, FileOptions options) {
        try (Id access = H5F.accessList(mode, options)) {
            if (Files.exists(real)) {
                H5F.tryLock(libraryName(), access);
                if (mode == H5F.Mode.TRUNCATE) {
                    H5F.close(H5F.open(libraryName(), H5F.Mode.READ, false, access));
                }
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

    private static long userBlockSize(FileOptions options) {
        int bytes = options.userBlock().length;
        return bytes == 0 ? 0 : Math.max(SMALLEST_USER_BLOCK, Long.highestOneBit(2L * bytes - 1));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof DiskOrigin that && real.equals(that.real) && folders.equals(that.folders);
    }

    @Override
    public int hashCode() {
        return real.hashCode();
    }
}
