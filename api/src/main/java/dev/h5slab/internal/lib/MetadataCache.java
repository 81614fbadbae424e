package dev.h5slab.internal.lib;

import static dev.h5slab.internal.lib.Errors.check;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.util.Objects.requireNonNull;

import dev.h5slab.bindings.c.LibHdf5;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.VariableStringType;
import java.lang.foreign.Arena;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;

/** A file's cache of metadata, through which the bodies of variable-length elements also pass. */
public final class MetadataCache {
    // Offsets in version 1 of H5AC_cache_config_t, which holds a C long and so differs on Windows.
    private static final int VERSION = 1;
    private static final long EVICTIONS_ENABLED = 1032;
    private static final long SET_INITIAL_SIZE = 1033;
    private static final long INITIAL_SIZE = 1040;
    private static final long MAX_SIZE = 1056;
    private static final long INCR_MODE = 1072
            + requireNonNull(Linker.nativeLinker().canonicalLayouts().get("long"))
                    .byteSize();
    private static final long FLASH_INCR_MODE = ((INCR_MODE + Integer.BYTES + 7) & -8) + 32;
    private static final long DECR_MODE = FLASH_INCR_MODE + 24;
    private static final long ROOM = 2048;

    private MetadataCache() {}

    /**
     * Runs a write, during which the cache stores nothing if there are several pointers to convert. When storing fails
     * halfway through those, as on a full disk, libhdf5 1.14.6 and 2.x crash in freeing them.
     */
    public static void holdDuring(long file, Datatype type, long count, Runnable write) {
        if (type.isViewable() || (count == 1 && type instanceof VariableStringType)) {
            write.run();
            return;
        }
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment usual = arena.allocate(ROOM, Long.BYTES);
            usual.set(JAVA_INT, 0, VERSION);
            check(LibHdf5.H5Fget_mdc_config(file, usual));
            usual.set(JAVA_BOOLEAN, SET_INITIAL_SIZE, true);
            MemorySegment held = arena.allocate(ROOM, Long.BYTES).copyFrom(usual);
            held.set(JAVA_BOOLEAN, EVICTIONS_ENABLED, false);
            // A cache that never evicts may not resize itself either.
            held.set(JAVA_INT, INCR_MODE, 0);
            held.set(JAVA_INT, FLASH_INCR_MODE, 0);
            held.set(JAVA_INT, DECR_MODE, 0);
            // Going back to the usual size is then a decrease, which makes the next access evict the excess.
            held.set(JAVA_LONG, INITIAL_SIZE, usual.get(JAVA_LONG, INITIAL_SIZE) + 1);
            held.set(JAVA_LONG, MAX_SIZE, usual.get(JAVA_LONG, MAX_SIZE) + 1);
            check(LibHdf5.H5Fset_mdc_config(file, held));
            try {
                write.run();
            } finally {
                check(LibHdf5.H5Fset_mdc_config(file, usual));
            }
            H5O.info(file, ".");
        }
    }
}
