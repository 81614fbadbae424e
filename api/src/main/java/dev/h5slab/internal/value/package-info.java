/** Elements of any type as Java values, which is how variable-length data and references travel. */
@NullMarked
package dev.h5slab.internal.value;

import org.jspecify.annotations.NullMarked;
