package dev.h5slab.internal.record;

import static java.lang.invoke.MethodType.methodType;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** An array component over a fixed array, a variable-length sequence, or the bytes of an opaque type. */
public record ArrayBinding(
        String path, Class<?> kind, Form form, int length, long stride, String stored, Binding element)
        implements Binding {
    /** How the elements are stored. */
    public enum Form {
        FIXED,
        SEQUENCE,
        OPAQUE
    }

    @Override
    public MethodHandle getter() {
        MethodHandle load = MethodHandles.collectArguments(MethodHandles.arrayElementSetter(kind), 2, element.getter())
                .asType(methodType(void.class, Object.class, int.class, MemorySegment.class, long.class));
        MethodHandle create = MethodHandles.insertArguments(MethodHandles.arrayConstructor(kind), 0, length);
        return MethodHandles.collectArguments(loop(load, kind), 0, create);
    }

    @Override
    public MethodHandle setter() {
        MethodHandle store = MethodHandles.collectArguments(element.setter(), 2, MethodHandles.arrayElementGetter(kind))
                .asType(methodType(void.class, MemorySegment.class, long.class, Object.class, int.class));
        MethodHandle step = MethodHandles.permuteArguments(
                store, methodType(void.class, Object.class, int.class, MemorySegment.class, long.class), 2, 3, 0, 1);
        MethodHandle checked = MethodHandles.filterArguments(
                loop(step, void.class),
                0,
                Handles.bound(this, "checked", Object.class, Object.class).asType(methodType(kind, kind)));
        return MethodHandles.permuteArguments(
                checked, methodType(void.class, MemorySegment.class, long.class, kind), 2, 0, 1);
    }

    private MethodHandle loop(MethodHandle step, Class<?> result) {
        var loop = new Loop(step, length, stride);
        return Handles.bound(loop, "run", Object.class, Object.class, MemorySegment.class, long.class)
                .asType(methodType(result, kind, MemorySegment.class, long.class));
    }

    /** Moves each element between an array and memory. */
    record Loop(MethodHandle step, int length, long stride) {
        Object run(Object array, MemorySegment segment, long offset) throws Throwable {
            for (int i = 0; i < length; i++) {
                step.invokeExact(array, i, segment, offset + i * stride);
            }
            return array;
        }
    }

    Object checked(@Nullable Object component) {
        Object array = Handles.present(component, path);
        if (form != Form.SEQUENCE && Array.getLength(array) != length) {
            throw new IllegalArgumentException("The component " + path + " has " + Array.getLength(array)
                    + " elements, but " + stored + " needs " + length);
        }
        return array;
    }

    @Override
    public Object toValue(@Nullable Object component) {
        Object array = checked(component);
        if (form == Form.OPAQUE) {
            return ((byte[]) array).clone();
        }
        int count = Array.getLength(array);
        var values = new ArrayList<>(count);
        for (int i = 0; i < count; i++) {
            values.add(element.toValue(Array.get(array, i)));
        }
        return values;
    }

    @Override
    public Object fromValue(@Nullable Object value) {
        if (form == Form.OPAQUE) {
            return Handles.expect(byte[].class, value, path);
        }
        List<?> values = Handles.expect(List.class, value, path);
        Object array = Array.newInstance(kind.componentType(), values.size());
        int i = 0;
        for (Object each : values) {
            Array.set(array, i++, element.fromValue(each));
        }
        return checked(array);
    }
}
