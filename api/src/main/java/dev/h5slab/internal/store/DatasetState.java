package dev.h5slab.internal.store;

import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.file.ObjectState;
import dev.h5slab.internal.lib.Library;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.locks.Lock;
import java.util.concurrent.locks.ReentrantReadWriteLock;
import org.jspecify.annotations.Nullable;

/** What all handles on one dataset share. */
final class DatasetState implements ObjectState.Extension {
    private final ReentrantReadWriteLock elements = new ReentrantReadWriteLock();
    final Set<List<Long>> soundChunks = ConcurrentHashMap.newKeySet();
    volatile @Nullable DatasetInfo info;

    static DatasetState of(ObjectHandle dataset) {
        return (DatasetState) dataset.state().extension(DatasetState::new);
    }

    @Override
    public void forget() {
        info = null;
    }

    @SuppressWarnings("LockNotBeforeTry") // the caller unlocks
    Lock lock(boolean exclusive) {
        Library.checkNotHeld();
        if (exclusive && (elements.getReadHoldCount() > 0 || elements.isWriteLockedByCurrentThread())) {
            throw new IllegalStateException("A dataset cannot be changed from a callback of its own transfer");
        }
        Lock lock = exclusive ? elements.writeLock() : elements.readLock();
        lock.lock();
        return lock;
    }
}
