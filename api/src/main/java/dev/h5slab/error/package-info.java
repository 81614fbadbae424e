/** The one exception for failures that are not the caller's mistake. */
@NullMarked
package dev.h5slab.error;

import org.jspecify.annotations.NullMarked;
