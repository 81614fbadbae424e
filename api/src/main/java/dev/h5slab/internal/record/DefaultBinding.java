package dev.h5slab.internal.record;

import static java.lang.invoke.MethodType.methodType;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.math.BigDecimal;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A component that has no member. It reads as its default, and no other value can be written, as that would be lost.
 */
public record DefaultBinding(
        String path, Class<?> kind, @Nullable Object value) implements Binding {
    @Override
    public MethodHandle getter() {
        MethodHandle get =
                Handles.bound(this, "fromValue", Object.class, Object.class).bindTo(null);
        return MethodHandles.dropArguments(get.asType(methodType(kind)), 0, MemorySegment.class, long.class);
    }

    @Override
    public MethodHandle setter() {
        MethodHandle check = Handles.bound(this, "toValue", Object.class, Object.class);
        return MethodHandles.dropArguments(
                check.asType(methodType(void.class, kind)), 0, MemorySegment.class, long.class);
    }

    /** Checks the component, and returns nothing of use. */
    @Override
    public Object toValue(@Nullable Object component) {
        boolean same = (component instanceof BigDecimal given && value instanceof BigDecimal own)
                ? given.compareTo(own) == 0
                : Objects.deepEquals(component, value);
        if (!same) {
            throw new IllegalArgumentException("The component " + path + " has no member in this table, so only its"
                    + " default " + value + " can be written, not " + component);
        }
        return this;
    }

    @Override
    public @Nullable Object fromValue(@Nullable Object absent) {
        return copy(value);
    }

    /** Rows must not share an array that one of them may change. */
    public static @Nullable Object copy(@Nullable Object value) {
        if (value == null || !value.getClass().isArray()) {
            return value;
        }
        Object copy = Array.newInstance(value.getClass().componentType(), Array.getLength(value));
        for (int i = 0; i < Array.getLength(value); i++) {
            Array.set(copy, i, copy(Array.get(value, i)));
        }
        return copy;
    }
}
