package dev.h5slab.internal.record;

import dev.h5slab.internal.memory.Utf8;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** A String component over text of any length, which travels only as a Java value. */
public record StringBinding(String path) implements Binding {
    @Override
    public MethodHandle getter() {
        throw new UnsupportedOperationException(path + " has a variable length");
    }

    @Override
    public MethodHandle setter() {
        throw new UnsupportedOperationException(path + " has a variable length");
    }

    @Override
    public Object toValue(@Nullable Object component) {
        String text = (String) Handles.present(component, path);
        try {
            return Utf8.checkedCString(text);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("The component " + path + " cannot be stored: " + e.getMessage(), e);
        }
    }

    @Override
    public Object fromValue(@Nullable Object value) {
        return Handles.expect(String.class, value, path);
    }
}
