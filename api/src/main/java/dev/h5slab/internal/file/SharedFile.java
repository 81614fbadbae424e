package dev.h5slab.internal.file;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.lib.H5O;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What all handles on one file share, as they do inside libhdf5. Guarded by the library's lock. */
final class SharedFile {
    private static final class StateReference extends WeakReference<ObjectState> {
        final long address;

        StateReference(ObjectState state, ReferenceQueue<ObjectState> queue) {
            super(state, queue);
            address = state.address();
        }
    }

    private static final Map<Long, SharedFile> BY_NUMBER = new HashMap<>();

    private final long number;
    private final List<OpenFile> handles = new ArrayList<>();
    private final Map<Long, StateReference> states = new HashMap<>();
    private final ReferenceQueue<ObjectState> unused = new ReferenceQueue<>();

    /** Datasets that were opened with a folder for their external files. */
    final List<ObjectState> openExternal = new ArrayList<>();

    final DeferredAttributes deferredAttributes = new DeferredAttributes();

    /** The first failed write. libhdf5 forgets one, and would report later flushes as successes. */
    volatile @Nullable Hdf5Exception failure;
    /** Changes whenever a path may have stopped leading to its object. */
    long linkEpoch;
    /** Built when first needed, and dropped when any link changes. */
    @Nullable
    Map<Long, Trail> trails;

    private SharedFile(long number) {
        this.number = number;
    }

    static SharedFile of(long number) {
        return BY_NUMBER.computeIfAbsent(number, SharedFile::new);
    }

    static List<OpenFile> allHandles() {
        return BY_NUMBER.values().stream()
                .flatMap(file -> file.handles.stream())
                .toList();
    }

    List<OpenFile> handles() {
        return handles;
    }

    void leave(OpenFile handle) {
        handles.remove(handle);
        if (handles.isEmpty()) {
            BY_NUMBER.remove(number);
        }
    }

    @Nullable
    ObjectState known(long address) {
        StateReference reference = states.get(address);
        return reference == null ? null : reference.get();
    }

    ObjectState state(H5O.Info info) {
        ObjectState state = known(info.address());
        if (state == null) {
            while (unused.poll() instanceof StateReference gone) {
                states.remove(gone.address, gone);
            }
            state = new ObjectState(info.address(), info.kind());
            states.put(info.address(), new StateReference(state, unused));
        }
        return state;
    }

    void markDeleted(long address) {
        ObjectState state = known(address);
        if (state != null) {
            state.deleted = true;
            states.remove(address);
            release(state);
        }
    }

    /** Closes the object's ids in every handle. */
    void release(ObjectState state) {
        handles.forEach(handle -> handle.ids().release(state));
    }

    /** While such a dataset is open, libhdf5 refuses every call that opens it again by name, address or reference. */
    void releaseExternal() {
        while (!openExternal.isEmpty()) {
            release(openExternal.removeLast());
        }
    }

    void releaseAll() {
        handles.forEach(handle -> handle.ids().trimTo(0));
    }

    void linksChanged() {
        linkEpoch++;
        trails = null;
    }

    /** Drops all that is cached, after a caller has used libhdf5 directly. */
    void forgetAll() {
        linksChanged();
        for (StateReference reference : states.values()) {
            ObjectState state = reference.get();
            if (state != null) {
                state.forget();
            }
        }
    }
}
