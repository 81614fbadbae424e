package dev.h5slab.internal.store;

import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.lib.H5D;
import dev.h5slab.internal.lib.H5F;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Storage;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.Lock;

/** A dataset as its file holds it. */
public final class StoredDataset {
    private final ObjectHandle handle;
    private final DatasetState state;

    public StoredDataset(ObjectHandle handle) {
        this.handle = handle;
        this.state = DatasetState.of(handle);
    }

    public Set<List<Long>> soundChunks() {
        return state.soundChunks;
    }

    public Lock lock(boolean exclusive) {
        return state.lock(exclusive);
    }

    /** The dataset's description, cached until it is resized or refreshed. */
    public DatasetInfo info() {
        handle.check();
        DatasetInfo cached = state.info;
        return cached != null
                ? cached
                : handle.locked(() -> {
                    DatasetInfo loaded = DatasetInfo.load(handle);
                    state.info = loaded;
                    return loaded;
                });
    }

    /** Needs the exclusive lock. */
    public void resize(Shape shape) {
        handle.modify(object -> {
            DatasetInfo before = info();
            handle.state().forget();
            H5D.resize(object.id(), shape);
            if (before.storage().layout() == Storage.Layout.CHUNKED) {
                state.info = before.withShape(shape);
            }
        });
    }

    /** Needs the exclusive lock. */
    public void refresh() {
        handle.locked(() -> {
            handle.release();
            handle.state().forget();
            if (!H5F.isOpenForWriting(handle.file().id())) {
                H5D.refresh(handle.open().id());
            }
            return state;
        });
    }
}
