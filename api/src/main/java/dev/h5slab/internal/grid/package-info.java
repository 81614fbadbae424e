/** The geometry of a transfer: regions of a dataset, and their cutting along chunks. No I/O. */
@NullMarked
package dev.h5slab.internal.grid;

import org.jspecify.annotations.NullMarked;
