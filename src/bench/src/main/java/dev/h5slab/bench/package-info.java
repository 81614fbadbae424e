/** Runs the benchmarks: makes the inputs, times each contender in a process of its own, and compares the results. */
@NullMarked
package dev.h5slab.bench;

import org.jspecify.annotations.NullMarked;
