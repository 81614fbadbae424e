/** Small programs that each show one use of h5slab. */
@NullMarked
package dev.h5slab.examples;

import org.jspecify.annotations.NullMarked;
