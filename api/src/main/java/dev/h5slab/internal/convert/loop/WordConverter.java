package dev.h5slab.internal.convert.loop;

/**
 * Converts a value of at most 8 bytes, held in the low bytes of a long. Implementations are records of short methods:
 * the JIT trusts a record's fields, so in a {@link SegmentLoop} whose moves are constants only the arithmetic remains.
 */
public interface WordConverter {
    WordConverter SAME = new Same();

    boolean fits(long bits);

    /** Returns the converted bits of a value that fits. Those beyond the target's size mean nothing. */
    long convert(long bits);

    /** Keeps the bits, with zeros above them. */
    record Same() implements WordConverter {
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
