package dev.h5slab.storage;

import static java.util.Objects.requireNonNull;

import dev.h5slab.space.Selection;

/**
 * A part of another dataset that shows in a virtual one. In both names, libhdf5 reads {@code %b} as a block number and
 * {@code %%} as a percent sign.
 *
 * @param file the source's file, absolute or relative to this file's folder, or "." for this file
 * @param path the source dataset's path in that file
 * @param selection the part of the source: {@link Selection#all()}, or slabs that name every axis
 * @param target where it shows in the virtual dataset
 */
public record VirtualSource(String file, String path, Selection selection, Selection target) {
    /** Checks for null. */
    public VirtualSource {
        requireNonNull(file);
        requireNonNull(path);
        requireNonNull(selection);
        requireNonNull(target);
    }
}
