package dev.h5slab.internal.store.copy;

import static java.util.Objects.requireNonNull;

import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.lib.H5L;
import dev.h5slab.internal.lib.H5O;
import dev.h5slab.internal.store.DatasetInfo;
import dev.h5slab.internal.store.StoredDataset;
import dev.h5slab.storage.Link;
import dev.h5slab.storage.Storage;
import java.lang.foreign.MemorySegment;
import java.util.Deque;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An object that is to be copied, and how far its copy has come. */
final class Original {
    /** A link as the walk found it. {@code value} is what a link of a user's class holds. */
    record Child(H5L.Entry entry, Link link, MemorySegment value) {}

    final ObjectHandle handle;

    /** Where the walk first met it; null for the top, and for a named type that no copied link leads to. */
    final @Nullable Original parent;

    final String name;
    List<Child> children = List.of();

    /** The attributes that are still to be copied, in their order; null until they are listed. */
    @Nullable
    Deque<String> attributes;

    @Nullable
    ObjectHandle copy;

    /** The storage of a dataset's copy; null until it is settled. */
    @Nullable
    Storage storage;

    boolean hasElements;
    boolean pinned;

    /** Whether only references lead to it, so that its pin is all that keeps the copy. */
    boolean staysUnlinked;

    /** How many of the children the copy has links for. */
    int linked;

    Original(ObjectHandle handle, @Nullable Original parent, String name) {
        this.handle = handle;
        this.parent = parent;
        this.name = name;
    }

    H5O.Kind kind() {
        return handle.state().kind();
    }

    /** Tells whether this is a virtual dataset whose copy holds the elements itself. */
    boolean takesInSources() {
        return storage != null
                && storage.layout() != Storage.Layout.VIRTUAL
                && new StoredDataset(handle).infoWithoutSources().storage().layout() == Storage.Layout.VIRTUAL;
    }

    /** Describes a dataset. Virtual sources are opened only if their elements are wanted. */
    DatasetInfo info() {
        var dataset = new StoredDataset(handle);
        return takesInSources() ? dataset.info() : dataset.infoWithoutSources();
    }

    ObjectHandle copy() {
        return requireNonNull(copy);
    }
}
