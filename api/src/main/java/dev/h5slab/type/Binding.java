package dev.h5slab.type;

import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/**
 * Ties a Java type to a datatype. Implementations are records, because the JIT treats a record's fields as constants
 * once a method handle is bound to it.
 */
interface Binding {
    Datatype type();

    /** Returns a handle of type {@code (MemorySegment, long) T}. The type must be viewable. */
    MethodHandle getter();

    /** Returns a handle of type {@code (MemorySegment, long, T) void}. The type must be viewable. */
    MethodHandle setter();

    /** Turns a component into the Java value that a dataset takes, checking it as the setter would. */
    Object toValue(@Nullable Object component);

    /** Turns the Java value that a dataset gives into a component, boxed if it is primitive. */
    Object fromValue(@Nullable Object value);
}
