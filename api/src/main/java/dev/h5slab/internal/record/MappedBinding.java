package dev.h5slab.internal.record;

import static java.lang.invoke.MethodType.methodType;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/**
 * A component of the class {@code kind} that is stored by way of another class, such as an Optional or by a converter.
 */
public record MappedBinding(Class<?> kind, Binding stored, Mapping decoder, Mapping encoder) implements Binding {
    /** One direction of the mapping. */
    public interface Mapping {
        @Nullable
        Object apply(@Nullable Object value);
    }

    @Override
    public MethodHandle getter() {
        MethodHandle decode = Handles.bound(this, "decode", Object.class, Object.class);
        return MethodHandles.filterReturnValue(Handles.boxedGetter(stored), decode)
                .asType(methodType(kind, MemorySegment.class, long.class));
    }

    @Override
    public MethodHandle setter() {
        MethodHandle encode = Handles.bound(this, "encode", Object.class, Object.class);
        return MethodHandles.filterArguments(Handles.boxedSetter(stored), 2, encode)
                .asType(Handles.setterType(kind));
    }

    @Nullable
    Object decode(@Nullable Object value) {
        return decoder.apply(value);
    }

    @Nullable
    Object encode(@Nullable Object component) {
        return encoder.apply(component);
    }

    @Override
    public Object toValue(@Nullable Object component) {
        return stored.toValue(encode(component));
    }

    @Override
    public @Nullable Object fromValue(@Nullable Object value) {
        return decode(stored.fromValue(value));
    }
}
