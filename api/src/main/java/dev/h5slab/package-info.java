/**
 * HDF5 files and what they hold. Start at {@link dev.h5slab.Hdf5File}.
 *
 * <p>A caller's own mistake throws the JDK's usual exception, and all else an {@link dev.h5slab.error.Hdf5Exception}.
 * Files and nodes may be shared between threads.
 */
@NullMarked
package dev.h5slab;

import org.jspecify.annotations.NullMarked;
