/** What is done with a local file without libhdf5: identifying, mapping, syncing and replacing it. */
@NullMarked
package dev.h5slab.internal.file.disk;

import org.jspecify.annotations.NullMarked;
