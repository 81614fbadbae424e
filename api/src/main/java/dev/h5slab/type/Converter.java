package dev.h5slab.type;

/**
 * Turns a class of the caller's into one that a record can store, and back, for {@link Convert}. It never sees a
 * missing value, may be called by several threads at once, and runs under none of h5slab's locks.
 *
 * @param <T> the caller's class
 * @param <S> any class that a component may have, with a boxed class for a primitive
 */
public interface Converter<T, S> {
    /** Returns what to store for a value. */
    S toStored(T value);

    /** Returns the value for what was stored. */
    T fromStored(S stored);
}
