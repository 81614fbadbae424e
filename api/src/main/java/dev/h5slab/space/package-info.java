/** Shapes, and selections of elements within them. Axes run slowest first. Pure Java. */
@NullMarked
package dev.h5slab.space;

import org.jspecify.annotations.NullMarked;
