/** Does the jobs through h5slab and through each peer that runs in a JVM. */
@NullMarked
package dev.h5slab.bench.contender;

import org.jspecify.annotations.NullMarked;
