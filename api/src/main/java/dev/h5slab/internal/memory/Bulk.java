package dev.h5slab.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;

/**
 * The copy for loops. The JDK forces its own inline, which costs each tier of the JIT some 10 ms for every place that
 * calls it, while the loops that matter wait their turn. This one is compiled once.
 */
public final class Bulk {
    private Bulk() {}

    /** Copies bytes. It must stay above 35 bytes of bytecode, up to which the first tier would inline it. */
    public static void copy(MemorySegment src, long srcAt, MemorySegment dst, long dstAt, long bytes) {
        if (bytes < 0) {
            throw new IndexOutOfBoundsException("Cannot copy " + bytes + " bytes");
        }
        // The form without layouts also holds loops for short copies.
        MemorySegment.copy(src, JAVA_BYTE, srcAt, dst, JAVA_BYTE, dstAt, bytes);
    }
}
