/** Where the bytes of a file lie, if not on a local disk: on a web server, in another file system, or in memory. */
@NullMarked
package dev.h5slab.source;

import org.jspecify.annotations.NullMarked;
