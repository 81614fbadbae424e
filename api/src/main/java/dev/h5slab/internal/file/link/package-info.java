/** Following, listing and changing links. */
@NullMarked
package dev.h5slab.internal.file.link;

import org.jspecify.annotations.NullMarked;
