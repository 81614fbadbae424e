/** Fetches from byte sources on threads of its own, never under the library's lock, and caches what libhdf5 reads. */
@NullMarked
package dev.h5slab.internal.source;

import org.jspecify.annotations.NullMarked;
