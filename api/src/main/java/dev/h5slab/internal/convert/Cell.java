package dev.h5slab.internal.convert;

import static java.nio.ByteOrder.BIG_ENDIAN;

import dev.h5slab.type.Datatype;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.IntegerType;

/** The bytes of one value in memory. */
record Cell(int size, boolean bigEndian) {
    /** Anything but an integer or a float has its first byte lowest. */
    static Cell of(Datatype type) {
        boolean bigEndian = (type instanceof IntegerType integer && integer.order() == BIG_ENDIAN)
                || (type instanceof FloatType real && real.order() == BIG_ENDIAN);
        return new Cell(Math.toIntExact(type.size()), bigEndian);
    }
}
