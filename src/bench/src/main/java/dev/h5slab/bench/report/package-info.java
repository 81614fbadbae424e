/** Presents measurements as tab-separated lines, Markdown and a chart. */
@NullMarked
package dev.h5slab.bench.report;

import org.jspecify.annotations.NullMarked;
