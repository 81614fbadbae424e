package dev.h5slab.type;

import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle.AccessMode;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A float or double component over an IEEE float of 2, 4 or 8 bytes. It rounds, but never to infinity. */
record FloatBinding(String path, Class<?> primitive, FloatType type) implements Binding {
    static boolean isPlain(FloatType type) {
        return List.of(Datatype.FLOAT16, Datatype.FLOAT32, Datatype.FLOAT64).contains(type.toNative());
    }

    private MethodHandle access(AccessMode mode) {
        return Handles.access(
                type.size() == 2 ? JAVA_SHORT : type.size() == 4 ? JAVA_FLOAT : JAVA_DOUBLE, type.order(), mode);
    }

    @Override
    public MethodHandle getter() {
        MethodHandle load = access(AccessMode.GET);
        if (type.size() == 2) {
            load = MethodHandles.filterReturnValue(
                    load, Handles.function(Float.class, "float16ToFloat", float.class, short.class));
        } else if (type.size() == 8 && primitive == float.class) {
            load = MethodHandles.filterReturnValue(load, Handles.bound(this, "toFloat", float.class, double.class));
        }
        return load.asType(load.type().changeReturnType(primitive));
    }

    @Override
    public MethodHandle setter() {
        MethodHandle store = access(AccessMode.SET);
        if (type.size() == 2) {
            store = MethodHandles.filterArguments(store, 2, Handles.bound(this, "toHalf", short.class, double.class));
        } else if (type.size() == 4 && primitive == double.class) {
            store = MethodHandles.filterArguments(store, 2, Handles.bound(this, "toFloat", float.class, double.class));
        }
        return store.asType(store.type().changeParameterType(2, primitive));
    }

    float toFloat(double value) {
        float rounded = (float) value;
        if (Float.isInfinite(rounded) && Double.isFinite(value)) {
            throw Handles.misfit(path, value, Datatype.FLOAT32);
        }
        return rounded;
    }

    short toHalf(double value) {
        float rounded = (float) value;
        // Rounding to odd on the way keeps a double near a tie from being rounded twice.
        if (rounded != value && Float.isFinite(rounded) && (Float.floatToRawIntBits(rounded) & 1) == 0) {
            rounded = Math.nextAfter(rounded, value);
        }
        short half = Float.floatToFloat16(rounded);
        if (Float.isInfinite(Float.float16ToFloat(half)) && Double.isFinite(value)) {
            throw Handles.misfit(path, value, type);
        }
        return half;
    }

    @Override
    public Object toValue(@Nullable Object component) {
        double value = Handles.expect(Number.class, component, path).doubleValue();
        return switch ((int) type.size()) {
            case 2 -> Float.float16ToFloat(toHalf(value));
            case 4 -> toFloat(value);
            default -> value;
        };
    }

    @Override
    public Object fromValue(@Nullable Object value) {
        double number = Handles.expect(Number.class, value, path).doubleValue();
        if (primitive == float.class) {
            return toFloat(number);
        }
        return number;
    }
}
