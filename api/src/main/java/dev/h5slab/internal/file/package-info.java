/** Open files and the objects in them: their identity, their lifetimes, and the caches of their ids. */
@NullMarked
package dev.h5slab.internal.file;

import org.jspecify.annotations.NullMarked;
