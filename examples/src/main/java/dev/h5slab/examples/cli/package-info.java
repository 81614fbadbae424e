/** The {@code h5slab} command, written on the public API alone. */
@NullMarked
package dev.h5slab.examples.cli;

import org.jspecify.annotations.NullMarked;
