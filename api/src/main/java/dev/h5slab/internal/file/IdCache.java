package dev.h5slab.internal.file;

import dev.h5slab.error.Hdf5Exception;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The ids that one file handle keeps open, least recently used first. Guarded by the library's lock. */
final class IdCache {
    static final int CAPACITY = 64;

    private final Map<ObjectState, OpenObject> open = new LinkedHashMap<>(16, 0.75f, true);
    private final Consumer<Hdf5Exception> onFailedClose;

    IdCache(Consumer<Hdf5Exception> onFailedClose) {
        this.onFailedClose = onFailedClose;
    }

    @Nullable
    OpenObject get(ObjectState state) {
        return open.get(state);
    }

    OpenObject add(ObjectState state, long id) {
        var object = new OpenObject(id, state.kind());
        open.put(state, object);
        return object;
    }

    void release(ObjectState state) {
        OpenObject object = open.remove(state);
        if (object != null) {
            try {
                object.close();
            } catch (Hdf5Exception lostChunks) {
                onFailedClose.accept(lostChunks);
            }
        }
    }

    void trimTo(int size) {
        while (open.size() > size) {
            release(open.keySet().iterator().next());
        }
    }
}
