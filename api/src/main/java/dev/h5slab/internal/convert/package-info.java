/** Converts elements from one datatype to another while copying them between strided arrays. */
@NullMarked
package dev.h5slab.internal.convert;

import org.jspecify.annotations.NullMarked;
