/** One-dimensional compound datasets as tables of Java records. Built on the public API alone. */
@NullMarked
package dev.h5slab.table;

import org.jspecify.annotations.NullMarked;
