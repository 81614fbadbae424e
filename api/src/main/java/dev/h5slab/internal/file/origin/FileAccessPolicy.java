package dev.h5slab.internal.file.origin;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.file.disk.LocalPath;
import dev.h5slab.storage.FileOptions;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The folders that a file may reach into. Linked files keep the policy of the one that the user opened. */
final class FileAccessPolicy {
    private final List<Path> allowed = new ArrayList<>(0);
    private final @Nullable Path folder;

    /** Resolved once more when it is first needed, since {@link LocalPath#of} may have left a link in it. */
    private volatile @Nullable Path realFolder;

    /** The policy of a file in this folder, or of one in memory. */
    FileAccessPolicy(@Nullable Path folder, FileOptions options) {
        for (Path more : options.allowedFolders()) {
            allowed.add(LocalPath.resolve(more));
        }
        this.folder = folder;
    }

    boolean allows(Path real) {
        Path plain = real.normalize();
        for (Path other : allowed) {
            if (plain.startsWith(other)) {
                return true;
            }
        }
        Path own = realFolder;
        if (own == null && folder != null) {
            own = LocalPath.resolve(folder);
            realFolder = own;
        }
        return own != null && plain.startsWith(own);
    }

    /** Returns the real path of a file, which need not exist, if it may be used. */
    Path check(Path path) {
        Path real = LocalPath.resolve(path);
        // What is still a link here dangles, and writing to it would create a file wherever it points.
        if (Files.isSymbolicLink(real) || !allows(real)) {
            throw new Hdf5Exception(
                    Hdf5Exception.Kind.FORBIDDEN,
                    "The file points to " + path + ", which is outside its own folder; allow that with"
                            + " FileOptions.withAllowedFolder");
        }
        if (!Files.isRegularFile(real) && Files.exists(real)) {
            throw new Hdf5Exception(
                    Hdf5Exception.Kind.FORBIDDEN, "The file points to " + path + ", which is no plain file");
        }
        return real;
    }
}
