package dev.h5slab.internal.memory;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.Arrays;

/** Encodes text without the silent '?' that {@link String#getBytes} puts for half a surrogate pair. */
public final class Utf8 {
    private Utf8() {}

    public static byte[] encode(String text) {
        byte[] bytes = text.getBytes(UTF_8);
        for (byte value : bytes) {
            if (value == '?') {
                if (!UTF_8.newEncoder().canEncode(text)) {
                    throw new IllegalArgumentException('"' + text + "\" holds half a surrogate pair");
                }
                break;
            }
        }
        return bytes;
    }

    /** Refuses text with a zero, at which a C string would end. */
    public static void checkCString(String text) {
        if (text.indexOf(0) >= 0) {
            throw new IllegalArgumentException(
                    "HDF5 cannot store the zero character in \"" + text.replace('\0', '?') + '"');
        }
    }

    public static MemorySegment toCString(String text, SegmentAllocator allocator) {
        checkCString(text);
        byte[] bytes = encode(text);
        return allocator.allocateFrom(JAVA_BYTE, Arrays.copyOf(bytes, bytes.length + 1));
    }
}
