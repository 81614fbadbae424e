/** Encodes and decodes chunks as HDF5's filters do, without libhdf5 and outside its lock. */
@NullMarked
package dev.h5slab.internal.codec;

import org.jspecify.annotations.NullMarked;
