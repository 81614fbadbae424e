/**
 * OpenCL's image model over views: pixel formats, pitches and samplers, and their storage as standard HDF5 images.
 * Shapes and slices run slowest axis first, as everywhere in h5slab; coordinates run x first, as in OpenCL.
 */
@NullMarked
package dev.h5slab.image;

import org.jspecify.annotations.NullMarked;
