/**
 * Moves the components of Java records in and out of memory and Java values. It knows fields of bytes and no datatypes,
 * since the datatypes share their package with {@code RecordType}, which chooses among these bindings.
 */
@NullMarked
package dev.h5slab.internal.record;

import org.jspecify.annotations.NullMarked;
