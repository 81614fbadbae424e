/** The arithmetic between times, decimals and UUIDs and the numbers that store them. It knows no datatypes. */
@NullMarked
package dev.h5slab.internal.logical;

import org.jspecify.annotations.NullMarked;
