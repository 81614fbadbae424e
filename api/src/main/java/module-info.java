/** Reads and writes HDF5 files, straight from memory as the caller has laid it out. */
module h5slab {
    requires h5slab.bindings;
    requires static transitive org.jspecify;

    exports dev.h5slab.error;
    exports dev.h5slab.space;
    exports dev.h5slab.type;
    exports dev.h5slab.view;
}
