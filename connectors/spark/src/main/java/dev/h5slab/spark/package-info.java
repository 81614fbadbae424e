/** The Spark data source named {@code h5slab}, which reads and writes tables in HDF5 files. */
@NullMarked
package dev.h5slab.spark;

import org.jspecify.annotations.NullMarked;
