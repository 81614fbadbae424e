package dev.h5slab.internal.query;

import org.jspecify.annotations.Nullable;

/**
 * One column of a batch as integers of up to 128 bits that have the order of its values.
 *
 * @param lower whole integers, the bits of doubles, or the lower halves
 */
// Keys are never compared.
@SuppressWarnings("ArrayRecordComponent")
record Keys(long[] lower, long @Nullable [] upper, boolean isSigned, boolean isFloat) {
    /** Orders doubles by value, with negative zero just below zero and NaN beyond the infinities. */
    static long ofDouble(long bits) {
        return bits ^ (bits >> 63 & Long.MAX_VALUE);
    }

    static int compare(long upper, long lower, long otherUpper, long otherLower) {
        return upper != otherUpper ? Long.compare(upper, otherUpper) : Long.compareUnsigned(lower, otherLower);
    }

    long lower(int row) {
        return isFloat ? ofDouble(lower[row]) : lower[row];
    }

    long upper(int row) {
        if (upper != null) {
            return upper[row];
        }
        return isSigned ? lower[row] >> 63 : 0;
    }

    /** Returns a copy that the batch's next keys leave alone. */
    Keys copy() {
        return new Keys(lower.clone(), upper == null ? null : upper.clone(), isSigned, isFloat);
    }
}
