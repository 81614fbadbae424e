package dev.h5slab.bindings;

import java.io.Serial;

/** No usable libhdf5 could be loaded. The message says what was tried and what to do. */
public final class LibraryLoadException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1L;

    LibraryLoadException(String message) {
        super(message);
    }
}
