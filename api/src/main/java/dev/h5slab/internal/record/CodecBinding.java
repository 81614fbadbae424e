package dev.h5slab.internal.record;

import dev.h5slab.error.Hdf5Exception;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import org.jspecify.annotations.Nullable;

/** A time, decimal or UUID component, which is null where the codec has a mark for that. */
public record CodecBinding(String path, ValueCodec codec) implements Binding {
    @Override
    public MethodHandle getter() {
        return Handles.bound(this, "get", Object.class, MemorySegment.class, long.class);
    }

    @Override
    public MethodHandle setter() {
        return Handles.bound(this, "set", void.class, MemorySegment.class, long.class, Object.class);
    }

    @Nullable
    Object get(MemorySegment segment, long offset) {
        try {
            return codec.get(segment, offset);
        } catch (Hdf5Exception misfit) {
            throw named(misfit);
        }
    }

    void set(MemorySegment segment, long offset, @Nullable Object component) {
        try {
            codec.set(segment, offset, component);
        } catch (Hdf5Exception misfit) {
            throw named(misfit);
        }
    }

    @Override
    public Object toValue(@Nullable Object component) {
        try {
            return codec.encode(component);
        } catch (Hdf5Exception misfit) {
            throw named(misfit);
        }
    }

    @Override
    public @Nullable Object fromValue(@Nullable Object value) {
        try {
            return codec.decode(Handles.expect(Object.class, value, path));
        } catch (Hdf5Exception misfit) {
            throw named(misfit);
        }
    }

    private Hdf5Exception named(Hdf5Exception misfit) {
        return new Hdf5Exception(misfit.kind(), path + ": " + misfit.reason());
    }
}
