package dev.h5slab.internal.lib;

import static dev.h5slab.internal.lib.Errors.check;
import static java.lang.foreign.MemorySegment.NULL;

import dev.h5slab.bindings.c.H5MM_allocate_t;
import dev.h5slab.bindings.c.H5MM_free_t;
import dev.h5slab.bindings.c.LibHdf5;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.HashSet;
import java.util.Set;

/**
 * Reads elements of variable length where failure is routine, as on a byte source. libhdf5 loses what it has allocated
 * when such a read fails, so this keeps track of it. Guarded by the library's lock.
 */
public final class PointerRead {
    private static final Set<Long> ALLOCATED = new HashSet<>();
    private static final MemorySegment ALLOCATE = H5MM_allocate_t.allocate((size, _) -> allocate(size), Arena.global());
    private static final MemorySegment FREE = H5MM_free_t.allocate((pointer, _) -> free(pointer), Arena.global());

    private static long allocatedBytes;

    private PointerRead() {}

    /** As {@link H5D#read}, but after a failure nothing is left allocated. Returns the bytes allocated. */
    public static long read(long dataset, long type, Id memorySpace, Id fileSpace, MemorySegment target) {
        allocatedBytes = 0;
        try (Id list = H5P.create(LibHdf5.H5P_CLS_DATASET_XFER_ID_g())) {
            check(LibHdf5.H5Pset_vlen_mem_manager(list.value(), ALLOCATE, NULL, FREE, NULL));
            check(LibHdf5.H5Dread(dataset, type, memorySpace.value(), fileSpace.value(), list.value(), target));
            return allocatedBytes;
        } catch (RuntimeException failure) {
            ALLOCATED.forEach(address -> LibHdf5.H5free_memory(MemorySegment.ofAddress(address)));
            throw failure;
        } finally {
            ALLOCATED.clear();
        }
    }

    private static MemorySegment allocate(long size) {
        try {
            MemorySegment memory = LibHdf5.H5allocate_memory(Math.max(1, size), false);
            ALLOCATED.add(memory.address());
            allocatedBytes += size;
            return memory;
        } catch (Throwable mustNotCrossUpcall) {
            Errors.callbackFailed(mustNotCrossUpcall);
            return NULL;
        }
    }

    private static void free(MemorySegment pointer) {
        try {
            if (ALLOCATED.remove(pointer.address())) {
                LibHdf5.H5free_memory(pointer);
            }
        } catch (Throwable mustNotCrossUpcall) {
            Errors.callbackFailed(mustNotCrossUpcall);
        }
    }
}
