package dev.h5slab.storage;

import static java.util.Objects.requireNonNull;

import dev.h5slab.space.Selection;

/**
 * A part of another dataset that shows in a virtual one. The two selections are paired element by element, in row-major
 * order. In both names, {@code %b} stands for a block's number and {@code %%} for a percent sign.
 *
 * <p>A mapping is unlimited if its target is open-ended along an unlimited axis, and either its selection has an
 * open-ended slice too or a name has {@code %b}. The sources then decide how long that axis is.
 *
 * @param file the source's file, absolute or relative to this file's folder, or "." for this file
 * @param path the source dataset's path in that file
 * @param selection the part of the source. Axes that it leaves out or open-ended are settled at creation, by the
 *     source's shape or, if that cannot be read, by the target's.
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
