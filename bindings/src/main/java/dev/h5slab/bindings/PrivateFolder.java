package dev.h5slab.bindings;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;

/**
 * A folder whose files no other user can replace, neither directly nor by renaming a folder above it. On Windows that
 * is not checked, and the folder is always in the user's own profile.
 */
final class PrivateFolder {
    /** Stands for the user on Windows, which has no such number. No Unix user has this one. */
    static final int WINDOWS_USER = -1;

    private static final int WRITABLE_BY_OTHERS = 0b000_010_010;
    private static final int STICKY = 1 << 9;

    private final Path path;
    private final int user;

    private PrivateFolder(Path path, int user) {
        this.path = path;
        this.user = user;
    }

    /** Returns the folders to try, best first. */
    static List<Path> candidates(Host host, int user) {
        List<Path> folders = new ArrayList<>();
        if (host.os() == Host.Os.WINDOWS) {
            Path local = Host.folder(host.variable("LOCALAPPDATA"), "h5slab");
            Path usual = Host.folder(host.property("user.home"), "AppData", "Local", "h5slab");
            return Stream.of(local, usual).filter(Objects::nonNull).distinct().toList();
        }
        Path cache = Host.folder(host.variable("XDG_CACHE_HOME"), "h5slab");
        Path home = Host.folder(host.property("user.home"));
        if (cache != null) {
            folders.add(cache);
        } else if (home != null && Files.isDirectory(home)) {
            folders.add(home.resolve(host.os() == Host.Os.MACOS ? "Library/Caches/h5slab" : ".cache/h5slab"));
        }
        String name = "h5slab-" + Integer.toUnsignedString(user);
        folders.add(Path.of(host.property("java.io.tmpdir"), name).toAbsolutePath());
        return folders;
    }

    /** Creates the folder if need be, and checks it and every folder above it. */
    static PrivateFolder open(Path folder, int user) throws IOException, UnusableException {
        if (user == WINDOWS_USER) {
            return new PrivateFolder(Files.createDirectories(folder).toRealPath(), user);
        }
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(
                    folder, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rwx------")));
        }
        Path real = folder.toRealPath();
        // In a user namespace the administrator, who owns the root folder, need not appear as user 0.
        int administrator = attribute(Objects.requireNonNull(real.getRoot()), "unix:uid");
        for (Path above = real.getParent(); above != null; above = above.getParent()) {
            int owner = attribute(above, "unix:uid");
            int mode = attribute(above, "unix:mode");
            if (owner != user && owner != 0 && owner != administrator) {
                throw new UnusableException(above + " belongs to another user");
            }
            // In a sticky folder such as /tmp, others cannot rename or delete what is ours.
            if ((mode & WRITABLE_BY_OTHERS) != 0 && (mode & STICKY) == 0) {
                throw new UnusableException("other users can write to " + above);
            }
        }
        if (attribute(real, "unix:uid") != user) {
            throw new UnusableException(real + " belongs to another user");
        }
        if ((attribute(real, "unix:mode") & WRITABLE_BY_OTHERS) != 0) {
            throw new UnusableException("other users can write to " + real);
        }
        return new PrivateFolder(real, user);
    }

    /** Opens a folder within this one. */
    PrivateFolder below(Path folder) throws IOException, UnusableException {
        return open(folder, user);
    }

    Path path() {
        return path;
    }

    /** Returns whether this is a plain file that only this user can change. */
    boolean holdsPrivately(Path file) throws IOException {
        return Files.isRegularFile(file, NOFOLLOW_LINKS)
                && (user == WINDOWS_USER
                        || (attribute(file, "unix:uid") == user
                                && (attribute(file, "unix:mode") & WRITABLE_BY_OTHERS) == 0));
    }

    private static int attribute(Path path, String name) throws IOException {
        return (Integer) Files.getAttribute(path, name, NOFOLLOW_LINKS);
    }
}
