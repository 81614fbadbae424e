package dev.h5slab.internal.convert;

import static dev.h5slab.type.FixedStringType.Padding.SPACE_PADDED;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.h5slab.type.FixedStringType;
import java.lang.foreign.MemorySegment;

/** Moves text between fixed strings. Text that would not read back the same does not fit. */
record TextCopy(FixedStringType from, FixedStringType to) implements Operation.Elementwise {
    @Override
    public boolean convert(MemorySegment src, long srcAt, MemorySegment dst, long dstAt) {
        long length = from.textLength(src, srcAt);
        if (length > to.size()) {
            return false;
        }
        MemorySegment.copy(src, srcAt, dst, dstAt, length);
        for (long i = length; i < to.size(); i++) {
            dst.set(JAVA_BYTE, dstAt + i, to.padding() == SPACE_PADDED ? (byte) ' ' : 0);
        }
        return to.textLength(dst, dstAt) == length;
    }

    @Override
    public boolean mayFail() {
        return true;
    }
}
