/** Says what each workload does and on which data, in terms that favour no library. */
@NullMarked
package dev.h5slab.bench.job;

import org.jspecify.annotations.NullMarked;
