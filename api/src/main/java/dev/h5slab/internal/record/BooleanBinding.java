package dev.h5slab.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import org.jspecify.annotations.Nullable;

/** A boolean component over 0 and 1, whether in h5py's enum, PyTables' bitfield or a plain integer. */
public record BooleanBinding(String path, boolean isEnum, IntegerField stored) implements Binding {
    @Override
    public MethodHandle getter() {
        return MethodHandles.filterReturnValue(stored.load(), Handles.bound(this, "decode", boolean.class, long.class));
    }

    @Override
    public MethodHandle setter() {
        MethodHandle store = stored.store();
        return MethodHandles.explicitCastArguments(store, store.type().changeParameterType(2, boolean.class));
    }

    boolean decode(long value) {
        if (value >>> 1 != 0) {
            throw Handles.misfit(path, value, "boolean");
        }
        return value != 0;
    }

    @Override
    public Object toValue(@Nullable Object component) {
        boolean flag = Handles.expect(Boolean.class, component, path);
        if (isEnum) {
            return flag;
        }
        return flag ? 1L : 0L;
    }

    @Override
    public Object fromValue(@Nullable Object value) {
        return value instanceof Number number ? decode(number.longValue()) : Handles.expect(Boolean.class, value, path);
    }
}
