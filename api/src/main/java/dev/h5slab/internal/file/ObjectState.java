package dev.h5slab.internal.file;

import static java.util.Objects.requireNonNull;

import dev.h5slab.internal.lib.H5O;
import dev.h5slab.internal.lib.Library;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/** What all handles on one object share. A newer object at the same address gets a state of its own. */
public final class ObjectState {
    private final long address;
    private final H5O.Kind kind;
    private final @Nullable ReentrantReadWriteLock elements;
    private final AtomicLong version = new AtomicLong();
    private final Set<List<Long>> soundChunks = ConcurrentHashMap.newKeySet();

    volatile boolean deleted;
    volatile @Nullable DatasetInfo info;
    /** Only opening by path can tell libhdf5 where a dataset's external files are. */
    boolean hasExternalFiles;

    ObjectState(long address, H5O.Kind kind) {
        this.address = address;
        this.kind = kind;
        this.elements = kind == H5O.Kind.DATASET ? new ReentrantReadWriteLock() : null;
    }

    public long address() {
        return address;
    }

    public H5O.Kind kind() {
        return kind;
    }

    /** Changes whenever a dataset's elements may have. */
    public long version() {
        return version.get();
    }

    public void elementsChanged() {
        version.incrementAndGet();
    }

    /** The origins of some chunks that are known to decode. Only a raw write can spoil one. */
    public Set<List<Long>> soundChunks() {
        return soundChunks;
    }

    void forget() {
        info = null;
        elementsChanged();
    }

    /**
     * Locks a dataset's elements for a whole transfer, since a partial chunk is read, changed and stored in separate
     * holds of the library's lock. It is always taken before that lock.
     */
    @SuppressWarnings("LockNotBeforeTry") // the caller unlocks
    public Lock lockElements(boolean exclusive) {
        Library.checkNotHeld();
        ReentrantReadWriteLock both = requireNonNull(elements);
        if (exclusive && (both.getReadHoldCount() > 0 || both.isWriteLockedByCurrentThread())) {
            throw new IllegalStateException("A dataset cannot be changed from a callback of its own transfer");
        }
        Lock lock = exclusive ? both.writeLock() : both.readLock();
        lock.lock();
        return lock;
    }
}
