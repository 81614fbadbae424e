/** The geometry of virtual datasets: which elements of which sources a request takes. No I/O. */
@NullMarked
package dev.h5slab.internal.virtual;

import org.jspecify.annotations.NullMarked;
