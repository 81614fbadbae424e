/** Pairs the members of two types, and walks an array member by member. */
@NullMarked
package dev.h5slab.internal.convert.plan;

import org.jspecify.annotations.NullMarked;
