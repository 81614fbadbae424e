package dev.h5slab.internal.lib;

import java.io.Serial;

/**
 * Ends a hold of the lock whose work needs something from a byte source. The outermost holder fetches that with the
 * lock released, and does the work again. It is no Hdf5Exception, so that nothing takes it for damage or for absence.
 */
public abstract class MissingBytes extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1L;

    protected MissingBytes() {
        super("libhdf5 needs bytes that have not been fetched", null, false, false);
    }
}
