/** Where a file comes from, how it is opened, and which other files it may reach. */
@NullMarked
package dev.h5slab.internal.file.origin;

import org.jspecify.annotations.NullMarked;
