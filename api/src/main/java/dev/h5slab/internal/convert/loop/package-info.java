/** The loops that move strided values, whatever they mean. */
@NullMarked
package dev.h5slab.internal.convert.loop;

import org.jspecify.annotations.NullMarked;
