package dev.h5slab.internal.codec.szip;

/**
 * What the encoder and the decoder agree on.
 *
 * <p>Each line is padded to whole blocks, and each block begins with a number that says how it is coded: 0 for the two
 * low-entropy codes, all ones for no coding, and otherwise one more than the count of low bits that are stored apart.
 *
 * @param sampleBits from 1 to 24
 * @param predicted whether a line is its first sample, called the reference, and then differences
 */
record RiceCode(int sampleBits, int blockLength, int lineLength, boolean predicted) {
    /** A run of zero blocks stops at each multiple of so many blocks. */
    static final int SEGMENT_BLOCKS = 64;

    /** In place of a run's length, this says that it goes on to the end of its segment. */
    static final int REST_OF_SEGMENT = 4;

    int idBits() {
        if (sampleBits > 16) {
            return 5;
        }
        return sampleBits > 8 ? 4 : 3;
    }

    int uncodedId() {
        return (1 << idBits()) - 1;
    }

    int maxSample() {
        return (1 << sampleBits) - 1;
    }

    /** A sample of 17 to 24 bits takes four bytes. */
    int sampleBytes() {
        return 1 << (idBits() - 3);
    }

    int lineBlocks() {
        return Math.ceilDiv(lineLength, blockLength);
    }

    /** The most blocks that a run from this one can have. */
    int blocksLeftInSegment(int block) {
        return Math.min(lineBlocks() - block, SEGMENT_BLOCKS - block % SEGMENT_BLOCKS);
    }

    /** Where the coded values of a block begin, which is after the line's reference. */
    int firstCoded(int block) {
        return block == 0 && predicted ? 1 : block * blockLength;
    }
}
