/** How one number, enum or text becomes another. */
@NullMarked
package dev.h5slab.internal.convert.atomic;

import org.jspecify.annotations.NullMarked;
