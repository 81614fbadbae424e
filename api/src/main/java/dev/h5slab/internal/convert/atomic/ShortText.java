package dev.h5slab.internal.convert.atomic;

import static dev.h5slab.type.FixedStringType.Padding.NULL_TERMINATED;
import static dev.h5slab.type.FixedStringType.Padding.SPACE_PADDED;

import dev.h5slab.internal.convert.loop.WordConverter;
import dev.h5slab.type.FixedStringType;
import org.jspecify.annotations.Nullable;

/**
 * Does what {@link TextCopy} does, for fields of at most 8 bytes that are filled with zeros. The first character is the
 * word's lowest byte.
 *
 * @param cut whether the source's text ends at its first zero
 * @param refuseZeros whether the text may hold a zero, at which the target's would end
 * @param excess the bits that the target lacks
 */
record ShortText(boolean cut, boolean refuseZeros, long excess) implements WordConverter {
    private static final long LOW_BITS = 0x0101_0101_0101_0101L;
    private static final long HIGH_BITS = 0x8080_8080_8080_8080L;

    /** Returns null for other fields. */
    static @Nullable WordConverter of(FixedStringType from, FixedStringType to) {
        if (Math.max(from.size(), to.size()) > Long.BYTES
                || from.padding() == SPACE_PADDED
                || to.padding() == SPACE_PADDED) {
            return null;
        }
        boolean cut = from.size() > 1 && from.padding() == NULL_TERMINATED;
        boolean refuseZeros = from.size() > 1 && !cut && to.padding() == NULL_TERMINATED;
        if (!cut && !refuseZeros && to.size() >= from.size()) {
            return WordConverter.SAME;
        }
        return new ShortText(cut, refuseZeros, to.size() < from.size() ? -1L << (Byte.SIZE * to.size()) : 0);
    }

    @Override
    public boolean fits(long bits) {
        long head = beforeFirstZero(bits);
        return ((cut ? head : bits) & excess) == 0 && (!refuseZeros || head == bits);
    }

    @Override
    public long convert(long bits) {
        long head = beforeFirstZero(bits);
        return cut ? head : bits;
    }

    private static long beforeFirstZero(long bits) {
        // The lowest bit that is set here is the top bit of the first zero byte.
        long zeros = (bits - LOW_BITS) & ~bits & HIGH_BITS;
        return bits & (zeros ^ (zeros - 1));
    }
}
