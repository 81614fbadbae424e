package dev.h5slab.space;

/** How two sets are joined. */
enum SetOperator {
    UNION,
    INTERSECT,
    MINUS,
    XOR;

    /** Tells whether an element is in the result, from whether it is in each set. */
    boolean apply(boolean left, boolean right) {
        return switch (this) {
            case UNION -> left || right;
            case INTERSECT -> left && right;
            case MINUS -> left && !right;
            case XOR -> left != right;
        };
    }
}
