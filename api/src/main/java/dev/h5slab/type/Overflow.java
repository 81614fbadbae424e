package dev.h5slab.type;

/** What a conversion does with a number that is out of the target type's range. */
public enum Overflow {
    /** Throws, naming the first value that does not fit. The default. */
    THROW,
    /**
     * Takes the nearest value that fits. A float becomes an integer by rounding half to even, and NaN becomes 0. Text
     * that is too long and enum names that are missing still throw.
     */
    SATURATE
}
