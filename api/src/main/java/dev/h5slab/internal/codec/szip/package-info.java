/** Szip: the adaptive Rice code of CCSDS 121.0-B, framed as libhdf5's filter frames it. */
@NullMarked
package dev.h5slab.internal.codec.szip;

import org.jspecify.annotations.NullMarked;
