/** Reads and writes HDF5 files, straight from memory as the caller has laid it out. */
module h5slab {
    requires h5slab.bindings;
    requires static transitive org.jspecify;
}
