/** What an element is: HDF5's datatypes as plain values, and their ties to memory layouts and records. Pure Java. */
@NullMarked
package dev.h5slab.type;

import org.jspecify.annotations.NullMarked;
