/** Helpers for raw memory: strides, UTF-8, and pooled native buffers. */
@NullMarked
package dev.h5slab.internal.memory;

import org.jspecify.annotations.NullMarked;
