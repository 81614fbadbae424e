package dev.h5slab.bench.job;

import java.util.Locale;

/** What h5slab is measured against. */
public enum Peer {
    LIBHDF5,
    JNI,
    JHDF,
    H5PY;

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
