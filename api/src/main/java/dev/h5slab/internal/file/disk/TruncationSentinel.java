package dev.h5slab.internal.file.disk;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import org.jspecify.annotations.Nullable;

/**
 * The eight bytes that end with the last non-zero one in a file's last page. A truncation that loses any data clears
 * them or unmaps them, and looking costs a small read far less than asking the system for the file's length.
 */
record TruncationSentinel(long offset, long value) {
    private static final int SMALLEST_PAGE = 4096;

    /** Returns null if the last page holds only zeros, or is lost already. */
    static @Nullable TruncationSentinel of(FileChannel file, long length) throws IOException {
        long start = (length - 1) / SMALLEST_PAGE * SMALLEST_PAGE - Long.BYTES;
        if (start < 0) {
            return null;
        }
        byte[] tail = new byte[(int) (length - start)];
        if (file.read(ByteBuffer.wrap(tail), start) < tail.length) {
            return null;
        }
        for (int end = tail.length; end > Long.BYTES; end--) {
            if (tail[end - 1] != 0) {
                int at = end - Long.BYTES;
                return new TruncationSentinel(
                        start + at, MemorySegment.ofArray(tail).get(JAVA_LONG_UNALIGNED, at));
            }
        }
        return null;
    }

    /** Looks after all earlier reads of the mapping. */
    boolean isIntact(MemorySegment mapping) {
        VarHandle.acquireFence();
        return mapping.get(JAVA_LONG_UNALIGNED, offset) == value;
    }
}
