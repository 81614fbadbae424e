/** Reads HDF5 files from S3 and from stores that speak its protocol. */
@NullMarked
package dev.h5slab.s3;

import org.jspecify.annotations.NullMarked;
