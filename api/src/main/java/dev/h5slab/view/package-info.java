/** Typed, strided windows onto memory that the caller owns. Pure Java. */
@NullMarked
package dev.h5slab.view;

import org.jspecify.annotations.NullMarked;
