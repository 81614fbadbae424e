package dev.h5slab.storage;

import dev.h5slab.space.Shape;

/**
 * A stretch of a plain file that holds part of a dataset's bytes.
 *
 * @param name the file, absolute or relative to the HDF5 file's folder
 * @param offset where the stretch starts
 * @param size its bytes, or {@link Shape#UNLIMITED} for the last stretch
 */
public record ExternalFile(String name, long offset, long size) {
    /** Checks that no number is negative. */
    public ExternalFile {
        if (name.isEmpty() || offset < 0 || size < 0) {
            throw new IllegalArgumentException(
                    "The external file \"" + name + "\" at " + offset + " of " + size + " bytes");
        }
    }
}
