package dev.h5slab.bindings;

import java.io.Serial;

/** Why one library or cache folder cannot be used. The search notes it and goes on. */
final class UnusableException extends Exception {
    @Serial
    private static final long serialVersionUID = 1L;

    UnusableException(String reason) {
        super(reason);
    }

    UnusableException(String reason, Throwable cause) {
        super(reason, cause);
    }
}
