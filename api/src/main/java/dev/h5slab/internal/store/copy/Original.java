package dev.h5slab.internal.store.copy;

import static java.util.Objects.requireNonNull;

import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.lib.H5L;
import dev.h5slab.internal.lib.H5O;
import dev.h5slab.storage.Link;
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

    ObjectHandle copy() {
        return requireNonNull(copy);
    }
}
