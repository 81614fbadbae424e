package dev.h5slab.internal.lib;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;

/**
 * Mends the image of a writable file. Before 2.0, libhdf5 clears the superblock's mark of an open file in the copy and
 * keeps the old checksum, so that nothing can open the image.
 */
final class SuperblockChecksum {
    private static final ValueLayout.OfInt WORD = ValueLayout.JAVA_INT_UNALIGNED.withOrder(ByteOrder.LITTLE_ENDIAN);
    private static final int VERSION_AT = 8;
    private static final int ADDRESS_SIZE_AT = 9;
    private static final int ADDRESSES_AT = 12;
    private static final int ADDRESSES = 4;
    private static final int[] MIX_ROTATIONS = {4, 6, 8, 16, 19, 4};
    private static final int[] FINAL_ROTATIONS = {14, 11, 25, 16, 4, 14, 24};

    private SuperblockChecksum() {}

    static void mend(MemorySegment image) {
        // Only versions 2 and 3 have a checksum.
        int version = image.get(JAVA_BYTE, VERSION_AT);
        if (version == 2 || version == 3) {
            int length = ADDRESSES_AT + ADDRESSES * image.get(JAVA_BYTE, ADDRESS_SIZE_AT);
            image.set(WORD, length, lookup3(image, length));
        }
    }

    /** Bob Jenkins's hash, for a length that is a multiple of 4. */
    private static int lookup3(MemorySegment bytes, int length) {
        int seed = 0xDEADBEEF + length;
        int[] state = {seed, seed, seed};
        for (int word = 0; word < length / Integer.BYTES; word++) {
            if (word > 0 && word % 3 == 0) {
                for (int step = 0; step < MIX_ROTATIONS.length; step++) {
                    int previous = (step + 2) % 3;
                    state[step % 3] -= state[previous];
                    state[step % 3] ^= Integer.rotateLeft(state[previous], MIX_ROTATIONS[step]);
                    state[previous] += state[(step + 1) % 3];
                }
            }
            state[word % 3] += bytes.getAtIndex(WORD, word);
        }
        for (int step = 0; step < FINAL_ROTATIONS.length; step++) {
            int previous = state[(step + 1) % 3];
            state[(step + 2) % 3] ^= previous;
            state[(step + 2) % 3] -= Integer.rotateLeft(previous, FINAL_ROTATIONS[step]);
        }
        return state[2];
    }
}
