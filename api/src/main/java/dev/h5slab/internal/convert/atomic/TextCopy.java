package dev.h5slab.internal.convert.atomic;

import static dev.h5slab.type.FixedStringType.Padding.NULL_PADDED;
import static dev.h5slab.type.FixedStringType.Padding.NULL_TERMINATED;
import static dev.h5slab.type.FixedStringType.Padding.SPACE_PADDED;

import dev.h5slab.internal.convert.loop.ByteCopy;
import dev.h5slab.internal.convert.loop.Operation;
import dev.h5slab.type.FixedStringType;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;

/** Moves text between fixed strings. Text that would not read back the same does not fit. */
record TextCopy(FixedStringType from, FixedStringType to) implements Operation {
    private static final int BLOCK_BYTES = 4096;

    /** Works on blocks of fields in an array, whose bytes cost far less to reach than those of any kind of segment. */
    @Override
    public boolean run(
            MemorySegment src, long srcAt, long srcStride, MemorySegment dst, long dstAt, long dstStride, int count) {
        int srcSize = Math.toIntExact(from.size());
        int dstSize = Math.toIntExact(to.size());
        int pitch = Math.max(srcSize, dstSize);
        int block = Math.min(count, Math.max(1, BLOCK_BYTES / pitch));
        byte[] fields = new byte[block * pitch];
        MemorySegment staged = MemorySegment.ofArray(fields);
        byte pad = to.padding() == SPACE_PADDED ? (byte) ' ' : 0;
        for (long done = 0; done < count; done += block) {
            int part = (int) Math.min(block, count - done);
            new ByteCopy(srcSize).run(src, srcAt + done * srcStride, srcStride, staged, 0, pitch, part);
            for (int at = 0; at < part * pitch; at += pitch) {
                int length = length(fields, at, srcSize, from.padding());
                if (length > dstSize || length(fields, at, length, to.padding()) != length) {
                    return false;
                }
                Arrays.fill(fields, at + length, at + dstSize, pad);
            }
            new ByteCopy(dstSize).run(staged, 0, pitch, dst, dstAt + done * dstStride, dstStride, part);
        }
        return true;
    }

    /** Counts as {@link FixedStringType#textLength} does. */
    private static int length(byte[] fields, int at, int size, FixedStringType.Padding padding) {
        int length = 0;
        if (padding == NULL_TERMINATED) {
            while (length < size && fields[at + length] != 0) {
                length++;
            }
            return length;
        }
        int significant = padding == SPACE_PADDED ? ~' ' : ~0;
        length = size;
        while (length > 0 && (fields[at + length - 1] & significant) == 0) {
            length--;
        }
        return length;
    }

    @Override
    public boolean mayFail() {
        boolean keepsAnyText = to.padding() == NULL_PADDED
                || to.padding() == from.padding()
                || (to.padding() == NULL_TERMINATED && from.size() == 1);
        return to.size() < from.size() || !keepsAnyText;
    }
}
