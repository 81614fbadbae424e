package dev.h5slab.internal.convert;

/** How one value of an element gets from source to target. Cells of more than 8 bytes are copied as they are. */
record Move(long srcOffset, Cell from, Word word, long dstOffset, Cell to) {
    Move at(long src, long dst) {
        return new Move(src, from, word, dst, to);
    }
}
