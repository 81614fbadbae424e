/** Rearranges elements into planes of bytes or bits, and back. */
@NullMarked
package dev.h5slab.internal.codec.shuffle;

import org.jspecify.annotations.NullMarked;
