/** What a dataset's attributes and type say that its elements mean: our own format, and other programs' conventions. */
@NullMarked
package dev.h5slab.internal.convention;

import org.jspecify.annotations.NullMarked;
