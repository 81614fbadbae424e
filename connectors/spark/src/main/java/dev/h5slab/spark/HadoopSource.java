package dev.h5slab.spark;

import dev.h5slab.source.ByteSource;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.AccessDeniedException;
import java.nio.file.NoSuchFileException;
import java.util.Deque;
import java.util.concurrent.ConcurrentLinkedDeque;
import org.apache.hadoop.fs.EtagSource;
import org.apache.hadoop.fs.FSDataInputStream;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.Options.OpenFileOptions;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.IOUtils;
import org.apache.hadoop.security.AccessControlException;
import org.apache.hadoop.util.functional.FutureIO;
import org.jspecify.annotations.Nullable;

/**
 * A file on one of Hadoop's file systems. Each concurrent read has a stream of its own, since S3A's streams serve one
 * read at a time.
 */
final class HadoopSource implements ByteSource {
    private final FileSystem system;
    private final Path path;
    private final Deque<FSDataInputStream> idle = new ConcurrentLinkedDeque<>();
    private @Nullable FileStatus status;
    private volatile boolean closed;

    /** Takes the file's status if it is known, to spare a request. */
    HadoopSource(FileSystem system, Path path, @Nullable FileStatus status) {
        this.system = system;
        this.path = path;
        this.status = status;
    }

    private synchronized FileStatus status() throws IOException {
        if (status == null) {
            try {
                status = system.getFileStatus(path);
            } catch (FileNotFoundException missing) {
                throw (IOException) new NoSuchFileException(name()).initCause(missing);
            } catch (AccessControlException denied) {
                throw (IOException) new AccessDeniedException(name()).initCause(denied);
            }
        }
        return status;
    }

    @Override
    public long size() throws IOException {
        return status().getLen();
    }

    @Override
    public String version() throws IOException {
        return version(status());
    }

    private static String version(FileStatus file) {
        return file.getLen() + " " + file.getModificationTime()
                + (file instanceof EtagSource tagged ? " " + tagged.getEtag() : "");
    }

    @Override
    public void read(long position, MemorySegment target) throws IOException {
        byte[] bytes = new byte[Math.toIntExact(target.byteSize())];
        FSDataInputStream stream = idle.pollFirst();
        if (stream == null) {
            stream = open();
        }
        try {
            stream.readFully(position, bytes);
        } catch (IOException | RuntimeException failure) {
            IOUtils.closeStream(stream);
            throw failure;
        }
        idle.addFirst(stream);
        if (closed) {
            close();
        }
        MemorySegment.copy(bytes, 0, target, ValueLayout.JAVA_BYTE, 0, bytes.length);
    }

    /** A stream stays with the file that it opened, but a later stream may find another file under the name. */
    private FSDataInputStream open() throws IOException {
        FileStatus first = status();
        FSDataInputStream stream = FutureIO.awaitFuture(system.openFile(path)
                .withFileStatus(first)
                .opt(
                        OpenFileOptions.FS_OPTION_OPENFILE_READ_POLICY,
                        OpenFileOptions.FS_OPTION_OPENFILE_READ_POLICY_RANDOM)
                .build());
        try {
            if (!version(system.getFileStatus(path)).equals(version(first))) {
                throw new IOException(path + " has changed since it was opened");
            }
            return stream;
        } catch (IOException | RuntimeException failure) {
            IOUtils.closeStream(stream);
            throw failure;
        }
    }

    @Override
    public ByteSource sibling(String name) {
        return new HadoopSource(system, Locations.child(path.getParent(), name), null);
    }

    @Override
    public String name() {
        return path.toString();
    }

    @Override
    public void close() {
        closed = true;
        for (FSDataInputStream stream = idle.poll(); stream != null; stream = idle.poll()) {
            IOUtils.closeStream(stream);
        }
    }
}
