package dev.h5slab.internal.stream;

/**
 * Takes one kind of data for an appender, which lets one thread in at a time.
 *
 * @param <T> a view or a record
 */
public interface Feed<T> {
    /** Takes all of the data or, if it throws for a fault of the data, none. */
    void append(T data);

    /** Hands everything to libhdf5. */
    void store();

    /** Frees the buffers, after {@link #store} has returned or thrown. */
    void release();
}
