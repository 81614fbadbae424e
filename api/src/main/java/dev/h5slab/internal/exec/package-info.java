/** The one scheduler, and the threads that help it. */
@NullMarked
package dev.h5slab.internal.exec;

import org.jspecify.annotations.NullMarked;
