/** Java values to and from libhdf5's memory form, which is how variable-length data travels. No I/O. */
@NullMarked
package dev.h5slab.internal.value;

import org.jspecify.annotations.NullMarked;
