/** Values that say how data is stored and moved: layouts, filters, links, options and plans. Pure Java. */
@NullMarked
package dev.h5slab.storage;

import org.jspecify.annotations.NullMarked;
