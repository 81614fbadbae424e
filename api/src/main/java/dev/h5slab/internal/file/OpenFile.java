package dev.h5slab.internal.file;

import static java.util.Objects.requireNonNull;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.file.disk.DiskFile;
import dev.h5slab.internal.file.disk.Mapping;
import dev.h5slab.internal.file.origin.Origin;
import dev.h5slab.internal.lib.H5F;
import dev.h5slab.internal.lib.H5O;
import dev.h5slab.internal.lib.Library;
import dev.h5slab.internal.source.SourceFile;
import dev.h5slab.storage.FileOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import org.jspecify.annotations.Nullable;

/**
 * One handle on a file: either the user's, or one that a link or a virtual mapping led to. The user's handle owns those
 * that were reached from it, and lends them its options and its chunk cache.
 */
public final class OpenFile {
    /** Keeps a file from eviction until it is closed. */
    public static final class Pin implements AutoCloseable {
        private static final Pin NONE = new Pin(null);

        private @Nullable SharedFile file;

        private Pin(@Nullable SharedFile file) {
            this.file = file;
        }

        @Override
        public void close() {
            SharedFile pinned = file;
            if (pinned != null) {
                file = null;
                pinned.unpin();
            }
        }
    }

    private final SharedFile shared;
    private final Origin origin;
    private final FileOptions options;
    private final boolean writable;
    private final OpenFile owner;
    private final ChunkCache chunkCache;
    private final ObjectHandle root;
    private final Set<Attachment> attachments = ConcurrentHashMap.newKeySet(1);
    /** Those not yet unmapped, since a transfer may still be using an earlier one. */
    private final List<Mapping> mappings = new CopyOnWriteArrayList<>();

    private volatile @Nullable Mapping mapping;
    private volatile @Nullable Mapping lastMapping;
    private volatile int mappingOpening = -1;
    private volatile boolean closed;

    // Guarded by the library's lock.
    boolean closesAtExit;
    private boolean hasLinked;
    private boolean lentMapping;
    private boolean startedSwmr;
    /** Set if the file had failed by the time that this handle was closed. */
    private volatile boolean lostData;

    /** Joins a file that is open, as the user's handle unless there is an owner. Needs the lock. */
    OpenFile(SharedFile shared, Origin origin, FileOptions options, boolean writable, @Nullable OpenFile owner) {
        this.shared = shared;
        this.origin = origin;
        this.options = options;
        this.writable = writable;
        this.owner = owner == null ? this : owner;
        this.chunkCache = owner == null ? new ChunkCache(options.chunkCache()) : owner.chunkCache;
        LinkPath top = shared.links.root();
        this.root = new ObjectHandle(this, shared.objects.state(top.address(), H5O.Kind.GROUP), top);
        if (owner != null) {
            owner.hasLinked = true;
        }
        shared.join(this);
    }

    /** Returns the file's id, and opens the file again if need be. Needs the lock, and is good for one hold of it. */
    public long id() {
        check();
        return shared.id(this);
    }

    public String name() {
        return origin.name();
    }

    /** What libhdf5 calls the file, which is the name of whoever opened it. Needs the lock. */
    public String libraryName() {
        return shared.libraryName();
    }

    public Origin origin() {
        return origin;
    }

    /** Null unless the file is on a local disk. Needs the lock. */
    public @Nullable DiskFile disk() {
        Path path = origin.path();
        return path == null ? null : new DiskFile(path, shared.stamp());
    }

    /** Null unless the file is on a byte source. */
    public @Nullable SourceFile source() {
        return origin.source();
    }

    public FileOptions options() {
        return options;
    }

    public boolean isWritable() {
        return writable;
    }

    /** Tells whether any handle has the file open for writing, as of the last time that it was open. */
    public boolean isBeingWritten() {
        return shared.isWriting();
    }

    public boolean isOpen() {
        return !closed && !owner.closed;
    }

    public ObjectHandle root() {
        return root;
    }

    public ChunkCache chunkCache() {
        return chunkCache;
    }

    public LinkIndex links() {
        return shared.links;
    }

    public DeferredAttributes deferredAttributes() {
        return shared.deferredAttributes;
    }

    public boolean isSameFile(OpenFile other) {
        return shared.equals(other.shared);
    }

    SharedFile shared() {
        return shared;
    }

    OpenFile owner() {
        return owner;
    }

    boolean isUsers() {
        return owner.equals(this);
    }

    boolean isUsable() {
        return isOpen() && shared.isUsable();
    }

    public void check() {
        if (!isOpen()) {
            throw new IllegalStateException("The file " + name() + " is closed" + ExitHook.explanation());
        }
        shared.check(name());
    }

    /** Keeps the file's mapping, its lock and its being open for writing as they are, outside the library's lock. */
    public Pin pin() {
        if (isUsers()) {
            return Pin.NONE;
        }
        shared.pin();
        return new Pin(shared);
    }

    /**
     * Null unless the file is on disk and nobody can be writing to it. Pin the file while it is in use.
     */
    public @Nullable Mapping mapping() {
        if (mappingOpening != shared.openings() && origin.path() != null) {
            try (var _ = Library.lock()) {
                renewMapping();
            }
        }
        return mapping;
    }

    /** The last mapping that there was, which a transfer that planned for it may use while the file is pinned. */
    public Mapping lastMapping() {
        return requireNonNull(lastMapping);
    }

    private void renewMapping() {
        id();
        if (mappingOpening != shared.openings()) {
            DiskFile disk = shared.isStable() && !options.swmr() && options.locking() ? disk() : null;
            Mapping fresh =
                    disk == null ? null : new Mapping(disk, shared.stamp().size());
            if (fresh != null) {
                mappings.add(fresh);
                lastMapping = fresh;
            }
            mapping = fresh;
            mappingOpening = shared.openings();
        }
    }

    /**
     * Lets the user keep a view of the mapping, unless this handle may write. The file then stays open and unwritten
     * for as long as the handle does. Needs the lock.
     */
    public boolean lendMapping() {
        lentMapping = !writable;
        return lentMapping;
    }

    boolean lentMapping() {
        return lentMapping;
    }

    boolean startedSwmr() {
        return startedSwmr;
    }

    boolean keepsFileOpen() {
        return lentMapping || startedSwmr || !attachments.isEmpty();
    }

    void unmap() {
        for (Mapping each : List.copyOf(mappings)) {
            each.close();
            mappings.remove(each);
        }
    }

    /** A linked file is opened for reading until something is to be written. */
    void openForWriting() {
        if (!isUsers()) {
            try (var _ = Library.lock()) {
                check();
                shared.openForWriting(this);
            }
        }
    }

    /**
     * Returns the file that is now at the name in one of this file's virtual mappings, or null if there is none. Any
     * other failure names that file. The name "." is this file.
     */
    public @Nullable OpenFile sourceFile(String storedName, boolean forWriting) {
        check();
        if (forWriting) {
            root.checkMayWrite();
        }
        OpenFile source = storedName.equals(".")
                ? this
                : Opener.follow(this, storedName, Origin.Referrer.VIRTUAL_MAPPING, forWriting);
        if (source != null && forWriting) {
            source.openForWriting();
        }
        return source;
    }

    /** Returns the file that is now at the name in an external link, or null if there is none. */
    public @Nullable OpenFile linkedFile(String storedName) {
        return Opener.follow(this, storedName, Origin.Referrer.EXTERNAL_LINK, writable);
    }

    /** Returns the object that a stored reference names. */
    public ObjectHandle objectAt(long address) {
        return root.locked(() -> {
            ObjectState known = shared.objects.known(address);
            if (known != null) {
                return new ObjectHandle(this, known, null);
            }
            // A deleted object's header may still look sound, and writing through it would damage the file.
            LinkPath route = writable ? links().pathTo(id(), address, null) : null;
            return new ObjectHandle(
                    this,
                    shared.objects.state(address, H5O.infoAt(id(), address).kind()),
                    route);
        });
    }

    /** Returns an object that is known to exist, whether or not a link leads to it. Needs the lock. */
    public ObjectHandle objectOf(H5O.Info info) {
        return new ObjectHandle(this, shared.objects.state(info.address(), info.kind()), null);
    }

    /** Tells whether any handle stands for the object at an address. Needs the lock. */
    public boolean isInUse(long address) {
        return shared.objects.known(address) != null;
    }

    /** Ends every handle on the object at an address. Needs the lock. */
    public void markDeleted(long address) {
        shared.objects.markDeleted(address);
    }

    /** Closes every cached id, which stores the chunks that they hold. Needs the lock. */
    public void releaseAll() {
        shared.objects.trimTo(0);
        check();
    }

    public void attach(Attachment attachment) {
        root.locked(() -> {
            if (writable) {
                openForWriting();
            }
            return attachments.add(attachment);
        });
    }

    public void detach(Attachment attachment) {
        attachments.remove(attachment);
    }

    /** This handle, and those that it owns on files that have something to release. */
    private List<OpenFile> family() {
        var family = new ArrayList<OpenFile>();
        try (var _ = Library.lock()) {
            for (SharedFile file : hasLinked ? FileCache.held() : List.<SharedFile>of()) {
                for (OpenFile handle : file.handles()) {
                    if (!handle.isUsers() && handle.owner.equals(this)) {
                        family.add(handle);
                    }
                }
            }
        }
        family.add(this);
        return family;
    }

    /** Flushes the attachments, the linked files and libhdf5's buffers. */
    public void flush() {
        Library.checkNotHeld();
        check();
        for (OpenFile file : family()) {
            file.attachments.forEach(Attachment::flush);
            // A linked file that was replaced has nothing of ours to lose.
            if (file.equals(this) || (file.writable && file.isOpen() && file.shared.isWriting())) {
                file.flushLibrary();
            }
        }
    }

    /** Hands what libhdf5 has buffered to the system. */
    public void flushLibrary() {
        root.locked(() -> {
            if (writable) {
                shared.flush();
                check();
            }
            return this;
        });
    }

    public void startSwmr() {
        if (!options.swmr() || !root.locked(() -> H5F.hasSwmrFormat(id()))) {
            throw new IllegalStateException(
                    "SWMR needs a file that was created and opened with FileOptions.withSwmr()");
        }
        root.checkWritable();
        flush();
        root.modify(_ -> {
            releaseAll();
            H5F.startSwmr(id());
            startedSwmr = true;
        });
    }

    /** Releases everything whatever fails, and then throws the first failure. */
    public void close() {
        Library.checkNotHeld();
        var failures = new ArrayList<RuntimeException>();
        SourceFile source = source();
        try {
            if (source != null && isUsers()) {
                // First, since a scan that is being closed waits for its reads.
                source.sources().close();
            }
        } catch (Hdf5Exception unclosed) {
            failures.add(unclosed);
        }
        List<OpenFile> family;
        while ((family = closeUnlessAttached()) == null) {
            for (OpenFile file : family()) {
                file.closeAttachments(failures);
            }
        }
        for (OpenFile file : family) {
            try {
                file.unmap();
            } catch (IllegalStateException inUse) {
                failures.add(inUse);
            }
            try {
                if (file.lostData) {
                    file.shared.check(file.name());
                }
            } catch (Hdf5Exception lost) {
                failures.addFirst(lost);
            }
        }
        if (!failures.isEmpty()) {
            failures.subList(1, failures.size()).forEach(failures.getFirst()::addSuppressed);
            throw failures.getFirst();
        }
    }

    private void closeAttachments(List<RuntimeException> failures) {
        for (Attachment attachment : attachments) {
            try {
                attachment.close();
            } catch (RuntimeException failure) {
                if (attachments.contains(attachment)) {
                    // It refused, as inside its own listener, and still holds rows. So the file stays open.
                    throw failure;
                }
                failures.add(failure);
            }
        }
    }

    /** Returns the handles that were closed, or null if there are attachments to close first. */
    private @Nullable List<OpenFile> closeUnlessAttached() {
        try (var _ = Library.lock()) {
            List<OpenFile> family = family();
            for (OpenFile file : family) {
                if (!file.attachments.isEmpty()) {
                    return null;
                }
            }
            for (OpenFile file : family) {
                if (!file.closed) {
                    file.shared.leave(file);
                    file.closed = true;
                    file.lostData = file.shared.failure() != null && (file.writable || file.isUsers());
                }
            }
            if (isUsers()) {
                chunkCache.close();
            }
            return family;
        }
    }
}
