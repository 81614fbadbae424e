package dev.h5slab.type;

import java.util.Locale;

/** A pointer to something in an HDF5 file. */
public enum ReferenceType implements AtomicType {
    /** Points at a group, dataset or named type in the same file. Every reader understands it. */
    OBJECT(8),
    /** Points at a selection of a dataset in the same file. */
    REGION(12),
    /** Points at an object, a selection or an attribute, in any file. Needs libhdf5 1.12, and h5py cannot read it. */
    UNIVERSAL(64);

    private final long size;

    ReferenceType(long size) {
        this.size = size;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public boolean isViewable() {
        return false;
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT) + " reference";
    }
}
