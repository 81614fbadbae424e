/** Reads HDF5 tables as Arrow batches, and appends Arrow batches to them. */
@NullMarked
package dev.h5slab.arrow;

import org.jspecify.annotations.NullMarked;
