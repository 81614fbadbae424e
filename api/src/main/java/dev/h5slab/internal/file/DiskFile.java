package dev.h5slab.internal.file;

import static java.util.Objects.requireNonNull;

import dev.h5slab.error.Hdf5Exception;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.ClosedByInterruptException;
import java.nio.channels.FileChannel;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/** The file on disk behind a handle, for what libhdf5 does not do. Each use checks that the path still names it. */
public final class DiskFile {
    /** Work on a channel. */
    interface ChannelTask<T> {
        T run(FileChannel channel) throws IOException;
    }

    private final Path path;
    private final @Nullable Object key;

    DiskFile(Path path, @Nullable Object key) {
        this.path = path;
        this.key = key;
    }

    /** Returns the real path of a file that need not exist, and refuses what libhdf5 cannot open or would hang on. */
    public static Path locate(Path path) {
        if (!path.getFileSystem().equals(FileSystems.getDefault())) {
            throw new IllegalArgumentException("libhdf5 opens only local files, not " + path.toUri()
                    + "; read its bytes and use Hdf5File.openInMemory");
        }
        if (Files.exists(path) && !Files.isRegularFile(path)) {
            String what = Files.isDirectory(path) ? "a folder" : "a device or a pipe";
            throw new Hdf5Exception(Hdf5Exception.Kind.NOT_HDF5, "This is not an HDF5 file, but " + what)
                    .at(path.toString(), null);
        }
        return real(path);
    }

    /** Resolves symbolic links as far as the path exists. */
    static Path real(Path path) {
        Path absolute = path.toAbsolutePath();
        try {
            return absolute.toRealPath();
        } catch (IOException missing) {
            Path parent = absolute.getParent();
            return parent == null ? absolute : real(parent).resolve(absolute.getFileName());
        }
    }

    static @Nullable Object keyOf(Path path) {
        try {
            return Files.readAttributes(path, BasicFileAttributes.class).fileKey();
        } catch (IOException missing) {
            return null;
        }
    }

    public Path path() {
        return path;
    }

    /** Tells whether the path is known to name the open file still. Some systems cannot say. */
    boolean isVerified() {
        return key != null && key.equals(keyOf(path));
    }

    /** Returns the file's length, unless the path no longer names it. */
    OptionalLong length() {
        try {
            BasicFileAttributes now = Files.readAttributes(path, BasicFileAttributes.class);
            return Objects.equals(key, now.fileKey()) ? OptionalLong.of(now.size()) : OptionalLong.empty();
        } catch (IOException moved) {
            return OptionalLong.empty();
        }
    }

    public byte[] readStart(long size) {
        return onChannel(StandardOpenOption.READ, channel -> {
            ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(size));
            while (bytes.hasRemaining()) {
                if (channel.read(bytes) < 0) {
                    throw new IOException("the file ends inside its user block");
                }
            }
            return bytes.array();
        });
    }

    void writeStart(byte[] start) {
        onChannel(StandardOpenOption.WRITE, channel -> {
            ByteBuffer bytes = ByteBuffer.wrap(start);
            while (bytes.hasRemaining()) {
                channel.write(bytes);
            }
            return bytes;
        });
    }

    /** Returns once the file's bytes and its name are on the disk. */
    public void sync() {
        onChannel(StandardOpenOption.WRITE, DiskFile::force);
        syncFolder(path);
    }

    public static void syncFolder(Path file) {
        // Windows can neither open a folder nor needs to.
        if (FileSystems.getDefault().supportedFileAttributeViews().contains("posix")) {
            new DiskFile(requireNonNull(file.getParent()), null).onChannel(StandardOpenOption.READ, DiskFile::force);
        }
    }

    private static FileChannel force(FileChannel channel) throws IOException {
        channel.force(true);
        return channel;
    }

    /** An interrupt would close the channel, so it is held back, and the task is run again if one arrives meanwhile. */
    <T> T onChannel(StandardOpenOption mode, ChannelTask<T> task) {
        boolean interrupted = false;
        try {
            while (true) {
                interrupted |= Thread.interrupted();
                try (FileChannel channel = FileChannel.open(path, mode)) {
                    if (key != null && !isVerified()) {
                        throw new NoSuchFileException(path.toString());
                    }
                    return task.run(channel);
                } catch (ClosedByInterruptException retry) {
                    interrupted = true;
                }
            }
        } catch (NoSuchFileException moved) {
            throw new Hdf5Exception(Hdf5Exception.Kind.NOT_FOUND, "The file was moved or replaced since it was opened");
        } catch (IOException failure) {
            throw failure(failure);
        } finally {
            if (interrupted) {
                Thread.currentThread().interrupt();
            }
        }
    }

    public static Hdf5Exception failure(IOException cause) {
        return new Hdf5Exception(
                Hdf5Exception.Kind.IO, "The system failed to read or write (" + cause + ")", List.of(), cause);
    }
}
