/** Finds and loads libhdf5, and holds the stubs that call it. Only h5slab itself can use this module. */
@SuppressWarnings("module") // h5slab is compiled after this module
module h5slab.bindings {
    requires static org.jspecify;

    exports dev.h5slab.bindings to
            h5slab;
    exports dev.h5slab.bindings.c to
            h5slab;
    exports dev.h5slab.bindings.natives;

    uses dev.h5slab.bindings.natives.NativesModule;
}
