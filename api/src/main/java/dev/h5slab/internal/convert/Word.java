package dev.h5slab.internal.convert;

/**
 * Converts a value of at most 8 bytes, held in the low bytes of a long. Implementations are records of short methods:
 * the JIT trusts a record's fields, so in a {@link Loop} whose recipe is a constant only the arithmetic remains.
 */
interface Word {
    Word SAME = new Same();

    boolean fits(long bits);

    /** Returns the converted bits of a value that fits. Those beyond the target's size mean nothing. */
    long convert(long bits);

    /** Keeps the bits, with zeros above them. */
    record Same() implements Word {
        @Override
        public boolean fits(long bits) {
            return true;
        }

        @Override
        public long convert(long bits) {
            return bits;
        }
    }
}
