package dev.h5slab.examples.cli;

import dev.h5slab.Node;
import dev.h5slab.Reference;
import dev.h5slab.error.Hdf5Exception;
import java.util.Optional;

/** Names what references point at. */
final class References {
    static final String NO_NAME = "(an object without a name)";

    private References() {}

    /**
     * Returns the target's path; empty for an object that no link leads to, as Julia's JLD2 writes them.
     *
     * @throws Hdf5Exception if there is no target
     */
    static Optional<String> path(Reference reference) {
        Node target = reference.node();
        try {
            return Optional.of(target.path());
        } catch (Hdf5Exception failure) {
            if (failure.kind() != Hdf5Exception.Kind.NOT_FOUND) {
                throw failure;
            }
            return Optional.empty();
        }
    }
}
