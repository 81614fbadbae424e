/** Finds, loads and starts libhdf5. */
@NullMarked
package dev.h5slab.bindings;

import org.jspecify.annotations.NullMarked;
