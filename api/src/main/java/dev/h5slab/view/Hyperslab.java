package dev.h5slab.view;

import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;

/**
 * A view in libhdf5's terms: an array of the shape {@code extent} starts at the view's origin, and the view is the
 * {@code selection} of it. Axes of length 1 are left out. The extent may pass the end of the segment when the last row
 * has no padding; the selection never does.
 *
 * @param extent the shape of the memory dataspace
 * @param selection the slab within it
 */
public record Hyperslab(Shape extent, Selection selection) {}
