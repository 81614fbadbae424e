/** What the module of a natives artifact refers to. It is not for programs. */
@NullMarked
package dev.h5slab.bindings.natives;

import org.jspecify.annotations.NullMarked;
