package dev.h5slab.image;

import dev.h5slab.type.Datatype;

/** How a channel is held in memory. The names are OpenCL's. Normalised types read as 0 to 1, or -1 to 1 if signed. */
public enum ChannelType {
    SNORM_INT8,
    SNORM_INT16,
    UNORM_INT8,
    UNORM_INT16,
    /** Red, green and blue in 5, 6 and 5 bits of a short, red highest. */
    UNORM_SHORT_565,
    /** Red, green and blue in the low 15 bits of a short, red highest. */
    UNORM_SHORT_555,
    /** Red, green and blue in the low 30 bits of an int, red highest. */
    UNORM_INT_101010,
    /** Red, green and blue in 10 bits each, red highest, and alpha in the low 2 bits of an int. */
    UNORM_INT_101010_2,
    SIGNED_INT8,
    SIGNED_INT16,
    SIGNED_INT32,
    UNSIGNED_INT8,
    UNSIGNED_INT16,
    UNSIGNED_INT32,
    HALF_FLOAT,
    FLOAT;

    /** Returns the type of a view's elements: one channel, or one whole pixel if the type is packed. */
    public Datatype datatype() {
        return switch (this) {
            case SNORM_INT8, SIGNED_INT8 -> Datatype.INT8;
            case SNORM_INT16, SIGNED_INT16 -> Datatype.INT16;
            case SIGNED_INT32 -> Datatype.INT32;
            case UNORM_INT8, UNSIGNED_INT8 -> Datatype.UINT8;
            case UNORM_INT16, UNSIGNED_INT16, UNORM_SHORT_565, UNORM_SHORT_555 -> Datatype.UINT16;
            case UNSIGNED_INT32, UNORM_INT_101010, UNORM_INT_101010_2 -> Datatype.UINT32;
            case HALF_FLOAT -> Datatype.FLOAT16;
            case FLOAT -> Datatype.FLOAT32;
        };
    }

    boolean isPacked() {
        return this == UNORM_SHORT_565
                || this == UNORM_SHORT_555
                || this == UNORM_INT_101010
                || this == UNORM_INT_101010_2;
    }

    boolean isSignedInteger() {
        return this == SIGNED_INT8 || this == SIGNED_INT16 || this == SIGNED_INT32;
    }

    boolean isUnsignedInteger() {
        return this == UNSIGNED_INT8 || this == UNSIGNED_INT16 || this == UNSIGNED_INT32;
    }

    boolean isInteger() {
        return isSignedInteger() || isUnsignedInteger();
    }
}
