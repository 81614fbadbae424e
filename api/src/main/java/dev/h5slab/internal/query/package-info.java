/** Finds and removes the rows that match a condition, by way of a dataset's public reads and writes. */
@NullMarked
package dev.h5slab.internal.query;

import org.jspecify.annotations.NullMarked;
