package dev.h5slab.internal.codec.szip;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.h5slab.internal.codec.compress.OutOfRoomException;
import java.lang.foreign.MemorySegment;

/** Writes bits, the most significant of each byte first. */
final class BitWriter {
    private static final int WIDEST = 24;

    private final MemorySegment target;
    private final byte[] window = new byte[4096];
    private long written;
    private int position;

    /** The last {@link #count} bits are not yet in the window. */
    private int bits;

    private int count;

    BitWriter(MemorySegment target) {
        this.target = target;
    }

    /** Writes a number that fits the width, which is at most 24. */
    void write(int value, int width) {
        bits = bits << width | value;
        for (count += width; count >= Byte.SIZE; count -= Byte.SIZE) {
            if (position == window.length) {
                drain();
            }
            window[position++] = (byte) (bits >>> (count - Byte.SIZE));
        }
    }

    /** Writes so many zeros, and then a one. */
    void writeUnary(int zeros) {
        int left = zeros;
        for (; left >= WIDEST; left -= WIDEST) {
            write(0, WIDEST);
        }
        write(1, left + 1);
    }

    /** Fills the last byte with zeros, and returns the number of bytes. */
    long finish() {
        write(0, -count & 7);
        drain();
        return written;
    }

    private void drain() {
        OutOfRoomException.check("szip", written + position, target.byteSize());
        MemorySegment.copy(window, 0, target, JAVA_BYTE, written, position);
        written += position;
        position = 0;
    }
}
