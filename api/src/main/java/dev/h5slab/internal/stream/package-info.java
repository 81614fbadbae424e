/** Work that overlaps the caller's own: storing what was appended, and reading ahead of a scan. */
@NullMarked
package dev.h5slab.internal.stream;

import org.jspecify.annotations.NullMarked;
