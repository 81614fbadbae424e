/** Compressed formats, and the libraries behind them. */
@NullMarked
package dev.h5slab.internal.codec.compress;

import org.jspecify.annotations.NullMarked;
