package dev.h5slab;

import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.lib.Id;
import dev.h5slab.internal.lib.TypeReader;
import dev.h5slab.internal.lib.TypeWriter;
import dev.h5slab.type.Datatype;

/** A datatype that is stored under a name, for datasets to share. HDF5 also calls it a committed type. */
public final class NamedType extends Node {
    NamedType(ObjectHandle handle) {
        super(handle);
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
