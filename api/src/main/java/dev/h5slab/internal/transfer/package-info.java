/** The one way in for a dataset's elements: a request is checked, planned and run on one of four routes. */
@NullMarked
package dev.h5slab.internal.transfer;

import org.jspecify.annotations.NullMarked;
