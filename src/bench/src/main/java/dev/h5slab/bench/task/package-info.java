/** Jobs that keep their inputs and each contender's way of doing them in one class. */
@NullMarked
package dev.h5slab.bench.task;

import org.jspecify.annotations.NullMarked;
