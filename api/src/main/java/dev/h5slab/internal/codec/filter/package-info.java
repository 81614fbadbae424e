/** HDF5's filters: their parameters, and how each frames a chunk. */
@NullMarked
package dev.h5slab.internal.codec.filter;

import org.jspecify.annotations.NullMarked;
