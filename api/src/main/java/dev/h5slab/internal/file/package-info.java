/** Open files and the objects in them: identity, lifetimes, paths, caches, and which other files may be reached. */
@NullMarked
package dev.h5slab.internal.file;

import org.jspecify.annotations.NullMarked;
