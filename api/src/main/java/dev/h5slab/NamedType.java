package dev.h5slab;

import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.lib.H5O;
import dev.h5slab.internal.lib.Id;
import dev.h5slab.internal.lib.TypeReader;
import dev.h5slab.internal.lib.TypeWriter;
import dev.h5slab.type.Datatype;
import java.util.Optional;

/** A datatype that is stored under a name, for datasets and attributes to share: HDF5's committed type. */
public final class NamedType extends Node {
    NamedType(ObjectHandle handle) {
        super(handle);
    }

    /** Returns the node behind the type id of one of {@code user}'s parts, if there is one. Needs the lock. */
    static Optional<NamedType> behind(ObjectHandle user, long typeId) {
        return H5O.isNamedType(typeId)
                ? Optional.of(
                        new NamedType(user.file().objectAt(H5O.info(typeId, ".").address())))
                : Optional.empty();
    }

    /** Returns the type. */
    public Datatype type() {
        return handle.use(object -> {
            try (Id copy = TypeWriter.copy(object.id())) {
                return TypeReader.read(copy.value());
            }
        });
    }
}
