package dev.h5slab;

import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.file.link.NamedTypes;
import dev.h5slab.type.Datatype;

/** A datatype that is stored under a name, for datasets and attributes to share: HDF5's committed type. */
public final class NamedType extends Node {
    NamedType(ObjectHandle handle) {
        super(handle);
    }

    /** Returns the type. */
    public Datatype type() {
        return NamedTypes.read(handle);
    }
}
