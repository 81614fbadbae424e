/** One-dimensional compound datasets as tables of Java records. */
@NullMarked
package dev.h5slab.table;

import org.jspecify.annotations.NullMarked;
