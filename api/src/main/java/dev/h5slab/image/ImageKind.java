package dev.h5slab.image;

import dev.h5slab.space.Shape;

/** The axes of an image. An array's layers are chosen by the last coordinate, and never blended. */
public enum ImageKind {
    /** The shape is (width). */
    IMAGE_1D(1, false),
    /** The shape is (layers, width). */
    IMAGE_1D_ARRAY(2, true),
    /** The shape is (height, width). */
    IMAGE_2D(2, false),
    /** The shape is (layers, height, width). */
    IMAGE_2D_ARRAY(3, true),
    /** The shape is (depth, height, width). */
    IMAGE_3D(3, false);

    private final int rank;
    private final boolean array;

    ImageKind(int rank, boolean array) {
        this.rank = rank;
        this.array = array;
    }

    /** Returns the number of axes in a shape, which is also the number of coordinates. */
    public int rank() {
        return rank;
    }

    /** The axes that are not layers. */
    int dimensionCount() {
        return array ? rank - 1 : rank;
    }

    boolean isArray() {
        return array;
    }

    void check(Shape shape) {
        if (shape.rank() != rank || shape.elementCount() == 0) {
            throw new IllegalArgumentException(
                    "An " + this + " needs " + rank + " axes, none of them empty, but the shape is " + shape);
        }
    }

    /** The kind that is left when slices have dropped some axes. */
    ImageKind sliced(int rankLeft, boolean firstAxisDropped) {
        boolean layered = array && !firstAxisDropped;
        return switch (rankLeft) {
            case 1 -> IMAGE_1D;
            case 2 -> layered ? IMAGE_1D_ARRAY : IMAGE_2D;
            case 3 -> this;
            default -> throw new IllegalArgumentException("The slices drop every axis; keep one with Slice.range");
        };
    }
}
