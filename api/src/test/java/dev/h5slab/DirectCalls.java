package dev.h5slab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.bindings.c.LibHdf5;
import java.lang.foreign.MemorySegment;

/** Calls libhdf5 through the escape hatch, as a reference that shares no code with the routes. */
final class DirectCalls {
    private DirectCalls() {}

    static void readInOwnType(Dataset dataset, MemorySegment target) {
        int status = dataset.withNativeId((id, _) -> {
            long type = LibHdf5.H5Dget_type(id);
            try {
                return LibHdf5.H5Dread(id, type, 0, 0, 0, target);
            } finally {
                LibHdf5.H5Idec_ref(type);
            }
        });
        assertThat(status).isZero();
    }
}
