/**
 * The gate to libhdf5: the lock, errors, ids, and one checked wrapper per C call, in one class per C module. The only
 * user of the bindings. Every wrapper needs the lock held.
 */
@NullMarked
package dev.h5slab.internal.lib;

import org.jspecify.annotations.NullMarked;
