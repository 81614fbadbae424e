/** Moves elements of fixed size between a dataset and views: the planner, the four routes and their threads. */
@NullMarked
package dev.h5slab.internal.transfer;

import org.jspecify.annotations.NullMarked;
