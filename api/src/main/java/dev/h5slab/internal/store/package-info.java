/** Where a dataset's stored bytes come from and go, with each of libhdf5's storage traps handled once. */
@NullMarked
package dev.h5slab.internal.store;

import org.jspecify.annotations.NullMarked;
