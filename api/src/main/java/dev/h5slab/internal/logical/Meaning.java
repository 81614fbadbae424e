package dev.h5slab.internal.logical;

/** What a stored number means, whichever datatype holds it. */
public interface Meaning {
    /** Returns the class of the values. */
    Class<?> valueClass();

    /** Tells whether the values can be read and written as another class. */
    default boolean suits(Class<?> kind) {
        return kind == valueClass();
    }
}
