package dev.h5slab.internal.file;

import static java.util.Objects.requireNonNull;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.lib.H5F;
import dev.h5slab.internal.lib.H5O;
import dev.h5slab.internal.lib.Library;
import dev.h5slab.storage.FileOptions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** One handle on a file, which owns all ids, mappings and linked files that were opened through it. */
public final class OpenFile {
    private final long id;
    private final String name;
    private final @Nullable DiskFile disk;
    private final FileOptions options;
    private final boolean writable;
    private final Reach reach;
    private final SharedFile shared;
    private final IdCache ids = new IdCache(this::fail);
    private final ChunkCache chunkCache;
    private final ObjectHandle root;
    private final Set<Attachment> attachments = ConcurrentHashMap.newKeySet();
    private final ReentrantLock closing = new ReentrantLock();
    private final @Nullable Mapping mapping;

    private volatile boolean closed;

    /** Guarded by the library's lock. */
    boolean closesAtExit;
    /** Set if the file had failed by the time that this handle was closed. */
    private volatile boolean lostData;

    /** Needs the lock. */
    OpenFile(long id, String name, @Nullable DiskFile disk, FileOptions options, boolean writable, Reach reach) {
        this.id = id;
        this.name = name;
        this.disk = disk;
        this.options = options;
        this.writable = writable;
        this.reach = reach;
        this.chunkCache = new ChunkCache(options.chunkCache());
        H5O.Info info = H5O.info(id, ".");
        boolean stable = !options.swmr() && options.locking() && !H5F.isOpenForWriting(id);
        this.mapping = disk != null && stable ? new Mapping(disk) : null;
        this.shared = SharedFile.of(info.fileNumber());
        this.root = new ObjectHandle(this, shared.state(info), new Trail(null, "", info.address()));
        shared.handles().add(this);
    }

    /** The bytes of libhdf5's own cache, of which every open dataset has one. */
    public static long nativeChunkCache(FileOptions options) {
        return options.chunkCache() / 32;
    }

    public long id() {
        return id;
    }

    public String name() {
        return name;
    }

    public @Nullable DiskFile disk() {
        return disk;
    }

    public FileOptions options() {
        return options;
    }

    public boolean isWritable() {
        return writable;
    }

    public boolean isOpen() {
        return !closed;
    }

    public ObjectHandle root() {
        return root;
    }

    public ChunkCache chunkCache() {
        return chunkCache;
    }

    /** Null unless the file is on disk and nobody can be writing to it. */
    public @Nullable Mapping mapping() {
        return mapping;
    }

    public Reach reach() {
        return reach;
    }

    public boolean isSameFile(OpenFile other) {
        return shared.equals(other.shared);
    }

    public DeferredAttributes deferredAttributes() {
        return shared.deferredAttributes;
    }

    SharedFile shared() {
        return shared;
    }

    IdCache ids() {
        return ids;
    }

    public void check() {
        if (closed) {
            throw new IllegalStateException("The file " + name + " is closed" + ExitHook.explanation());
        }
        if (shared.failure != null) {
            throw failed();
        }
    }

    private Hdf5Exception failed() {
        Hdf5Exception first = requireNonNull(shared.failure);
        String reason = "A write to this file failed, so what was not flushed before it may be lost: " + first.reason();
        return new Hdf5Exception(Hdf5Exception.Kind.IO, reason, first.frames(), first).at(name, null);
    }

    /** Even a read can fail by writing, when it evicts something from one of libhdf5's caches. */
    void note(Hdf5Exception failure) {
        if (failure.kind() == Hdf5Exception.Kind.IO && failure.file().isEmpty() && mayWrite()) {
            fail(failure);
        }
    }

    private boolean mayWrite() {
        return writable || shared.handles().stream().anyMatch(OpenFile::isWritable);
    }

    /** Marks the file as having lost data. */
    public void fail(Hdf5Exception failure) {
        try (var _ = Library.lock()) {
            if (shared.failure == null) {
                shared.failure = failure;
            }
        }
    }

    /**
     * Returns the file that is now at the name in one of this file's virtual mappings, or null if there is none. Any
     * other failure names that file. The name "." is this file.
     */
    public @Nullable OpenFile sourceFile(String storedName, boolean forWriting) {
        return root.locked(() -> storedName.equals(".") ? this : reach.follow(storedName, this));
    }

    /** Returns the object that a stored reference names. */
    public ObjectHandle objectAt(long address) {
        return root.locked(() -> {
            ObjectState known = shared.known(address);
            if (known != null) {
                return new ObjectHandle(this, known, address == root.state().address() ? rootTrail() : null);
            }
            // A deleted object's header may still look sound, and writing through it would damage the file.
            Trail trail = writable ? trailTo(address) : null;
            return new ObjectHandle(this, shared.state(H5O.infoAt(id, address)), trail);
        });
    }

    Trail rootTrail() {
        return new Trail(null, "", root.state().address());
    }

    Trail trailTo(long address) {
        if (shared.trails == null) {
            shared.trails = Graph.below(id, rootTrail(), _ -> {});
        }
        Trail trail = shared.trails.get(address);
        if (trail == null) {
            throw new Hdf5Exception(
                    Hdf5Exception.Kind.NOT_FOUND, "No link leads to the object: it was deleted, or never had a name");
        }
        return trail;
    }

    public void attach(Attachment attachment) {
        closing.lock();
        try {
            check();
            attachments.add(attachment);
        } finally {
            closing.unlock();
        }
    }

    public void detach(Attachment attachment) {
        attachments.remove(attachment);
    }

    /** Flushes the attachments, the linked files and libhdf5's buffers. */
    public void flush() {
        Library.checkNotHeld();
        check();
        attachments.forEach(Attachment::flush);
        reach.filesOwnedBy(this).stream().filter(OpenFile::isOpen).forEach(OpenFile::flush);
        flushLibrary();
    }

    /** Hands what libhdf5 has buffered to the system. */
    public void flushLibrary() {
        root.locked(() -> {
            if (writable) {
                failOnError(shared.deferredAttributes::writeAll);
                failOnError(() -> H5F.flush(id));
                check();
            }
            return this;
        });
    }

    public void startSwmr() {
        root.checkWritable();
        flush();
        root.locked(() -> {
            shared.releaseAll();
            check();
            H5F.startSwmr(id);
            return this;
        });
    }

    /** Closes every cached id, which stores the chunks that they hold. Needs the lock. */
    public void releaseAll() {
        shared.releaseAll();
        check();
    }

    private void failOnError(Runnable call) {
        try {
            call.run();
        } catch (Hdf5Exception failure) {
            fail(failure);
        }
    }

    /** Releases everything whatever fails, and then throws the first failure. */
    public void close() {
        Library.checkNotHeld();
        var failures = new ArrayList<RuntimeException>();
        closing.lock();
        try {
            var steps = new ArrayList<Runnable>();
            if (!closed) {
                attachments.forEach(attachment -> steps.add(attachment::close));
                steps.add(this::closeHandle);
                steps.add(() -> reach.filesOwnedBy(this).forEach(linked -> attempt(linked::close, failures)));
            }
            steps.forEach(step -> attempt(step, failures));
        } finally {
            closing.unlock();
        }
        if (lostData) {
            failures.addFirst(failed());
        }
        if (!failures.isEmpty()) {
            failures.subList(1, failures.size()).forEach(failures.getFirst()::addSuppressed);
            throw failures.getFirst();
        }
    }

    private static void attempt(Runnable step, List<RuntimeException> failures) {
        try {
            step.run();
        } catch (RuntimeException failure) {
            failures.add(failure);
        }
    }

    /** Closes a handle that has no attachments. It may be called under the lock. */
    void closeHandle() {
        try (var _ = Library.lock()) {
            if (closed) {
                return;
            }
            failOnError(shared.deferredAttributes::writeAll);
            closed = true;
            ids.trimTo(0);
            // Never retried: a second H5Fclose after a failure crashes libhdf5 before 1.14.
            failOnError(() -> H5F.close(id));
            lostData = shared.failure != null;
            shared.leave(this);
            attachments.clear();
            chunkCache.close();
        }
        if (mapping != null) {
            mapping.close();
        }
    }
}
