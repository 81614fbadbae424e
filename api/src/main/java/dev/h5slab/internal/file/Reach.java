package dev.h5slab.internal.file;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.lib.H5F;
import dev.h5slab.internal.lib.Library;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.storage.Storage;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Which other files a file may use, and those that it has opened. A linked file shares the limits and the open files of
 * the one that the user opened, and has only its own folder for relative names. Guarded by the library's lock.
 */
public final class Reach {
    private final @Nullable Path folder;
    private final List<Path> allowed;
    /** The file that the user opened, and then those reached from it. */
    private final List<OpenFile> family;

    private Reach(@Nullable Path folder, List<Path> allowed, List<OpenFile> family) {
        this.folder = folder;
        this.allowed = allowed;
        this.family = family;
    }

    /** The reach of a file with this real path, or of one in memory. */
    static Reach around(@Nullable Path file, FileOptions options) {
        Path folder = file == null ? null : file.getParent();
        var allowed = new ArrayList<Path>();
        options.allowedFolders().forEach(more -> allowed.add(DiskFile.real(more)));
        if (folder != null) {
            allowed.add(folder);
        }
        return new Reach(folder, allowed, new ArrayList<>());
    }

    Reach from(Path file) {
        return new Reach(file.getParent(), allowed, family);
    }

    /** The same limits, for files that are opened briefly and closed by whoever opened them. */
    Reach apart() {
        return new Reach(folder, allowed, new ArrayList<>());
    }

    void adopt(OpenFile file) {
        family.add(file);
    }

    List<OpenFile> files() {
        return family;
    }

    List<OpenFile> filesOwnedBy(OpenFile file) {
        try (var _ = Library.lock()) {
            return family.getFirst().equals(file) ? List.copyOf(family.subList(1, family.size())) : List.of();
        }
    }

    public String folderName() {
        return folder == null ? "" : folder.toString();
    }

    /** Resolves a stored name beside the file, without checking it. */
    Path beside(String name) {
        Path path = parse(name);
        if (folder == null && !path.isAbsolute()) {
            throw new Hdf5Exception(
                    Hdf5Exception.Kind.FORBIDDEN,
                    "A file in memory has no folder in which to look for \"" + name + "\"; only an absolute name in a"
                            + " folder given to FileOptions.withAllowedFolder can be reached");
        }
        return folder == null ? path : folder.resolve(path);
    }

    static Path parse(String name) {
        try {
            return Path.of(name);
        } catch (InvalidPathException invalid) {
            throw new Hdf5Exception(Hdf5Exception.Kind.NOT_FOUND, "No file can have the name \"" + name + '"');
        }
    }

    /** Returns the real path of a file, which need not exist, if it may be used. */
    Path check(Path path) {
        Path real = DiskFile.real(path);
        // What is still a link here dangles, and writing to it would create a file wherever it points.
        if (Files.isSymbolicLink(real) || allowed.stream().noneMatch(real.normalize()::startsWith)) {
            throw new Hdf5Exception(
                    Hdf5Exception.Kind.FORBIDDEN,
                    "The file points to " + path + ", which is outside its own folder; allow that with"
                            + " FileOptions.withAllowedFolder");
        }
        if (Files.exists(real) && !Files.isRegularFile(real)) {
            throw new Hdf5Exception(
                    Hdf5Exception.Kind.FORBIDDEN, "The file points to " + path + ", which is no plain file");
        }
        return real;
    }

    /**
     * libhdf5 looks for a link's file under a prefix before it looks beside the link, and in the working directory
     * after.
     */
    static void checkNoDetour(String name, boolean foundBeside) {
        if (System.getenv("HDF5_EXT_PREFIX") != null) {
            throw new Hdf5Exception(
                    Hdf5Exception.Kind.FORBIDDEN,
                    "HDF5_EXT_PREFIX sends libhdf5 to files that have not been checked; unset it");
        }
        Path given = parse(name);
        Path relative = given.isAbsolute() && given.getFileName() != null ? given.getFileName() : given;
        if (!foundBeside && Files.exists(relative)) {
            throw new Hdf5Exception(
                    Hdf5Exception.Kind.FORBIDDEN,
                    "The linked file " + name + " is missing, and libhdf5 would take " + relative.toAbsolutePath()
                            + " in its place; move that beside the link, or run in another working directory");
        }
    }

    /** Checks the files of external storage, and returns them. */
    public List<Path> checkExternal(Storage storage) {
        return storage.externalFiles().stream()
                .map(file -> check(beside(file.name())))
                .toList();
    }

    /** Opens the target of an external link, or returns null if it is missing. */
    @Nullable
    OpenFile follow(String name, OpenFile from) {
        Path path = beside(name);
        if (!Files.exists(path) && parse(name).isAbsolute() && folder != null && path.getFileName() != null) {
            // As libhdf5 does, so that a set of files can be moved to another machine.
            Path moved = folder.resolve(path.getFileName());
            path = Files.exists(moved) ? moved : path;
        }
        Path real = check(path);
        return Files.exists(real) ? open(real, from.isWritable(), from.options()) : null;
    }

    OpenFile open(Path real, boolean writable, FileOptions options) {
        for (OpenFile file : family) {
            DiskFile disk = file.disk();
            if (file.isOpen() && disk != null && disk.path().equals(real)) {
                return file;
            }
        }
        if (!family.isEmpty()) {
            family.subList(1, family.size()).removeIf(file -> !file.isOpen());
        }
        return Opener.open(real, writable ? H5F.Mode.WRITE : H5F.Mode.READ, options, this);
    }
}
