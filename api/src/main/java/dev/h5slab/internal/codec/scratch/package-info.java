/** The memory and the contexts that codecs borrow while they work. */
@NullMarked
package dev.h5slab.internal.codec.scratch;

import org.jspecify.annotations.NullMarked;
