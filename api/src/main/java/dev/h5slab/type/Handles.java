package dev.h5slab.type;

import static java.lang.invoke.MethodType.methodType;

import dev.h5slab.error.Hdf5Exception;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.lang.reflect.UndeclaredThrowableException;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** The method handles and the errors that bindings share. */
final class Handles {
    private Handles() {}

    /** Returns a method of a binding, bound to it. */
    static MethodHandle bound(Object receiver, String name, Class<?> result, Class<?>... parameters) {
        try {
            return MethodHandles.lookup().bind(receiver, name, methodType(result, parameters));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    static MethodHandle function(Class<?> owner, String name, Class<?> result, Class<?>... parameters) {
        try {
            return MethodHandles.lookup().findStatic(owner, name, methodType(result, parameters));
        } catch (ReflectiveOperationException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    static MethodHandle access(ValueLayout layout, ByteOrder order, VarHandle.AccessMode mode) {
        return layout.withByteAlignment(1).withOrder(order).varHandle().toMethodHandle(mode);
    }

    /** Tells whether one Java primitive holds exactly this integer's bytes. */
    static boolean isPlain(IntegerType type) {
        return type.size() <= Long.BYTES && Long.bitCount(type.size()) == 1 && type.precision() == 8 * type.size();
    }

    /** Returns {@code (MemorySegment, long) long}, which extends the sign only of a signed type. */
    static MethodHandle load(IntegerType type) {
        MethodHandle raw = access(carrier(type), type.order(), VarHandle.AccessMode.GET);
        return MethodHandles.filterReturnValue(raw, widen(raw.type().returnType(), type));
    }

    /** Returns {@code (MemorySegment, long, long) void}, which drops the high bits. */
    static MethodHandle store(IntegerType type) {
        return MethodHandles.explicitCastArguments(
                access(carrier(type), type.order(), VarHandle.AccessMode.SET),
                methodType(void.class, MemorySegment.class, long.class, long.class));
    }

    /** Returns {@code (primitive) long} for a primitive that holds the bits of {@code type}. */
    static MethodHandle widen(Class<?> primitive, IntegerType type) {
        MethodHandle mask = function(Handles.class, "and", long.class, long.class, long.class);
        return MethodHandles.insertArguments(mask, 1, mask(type)).asType(methodType(long.class, primitive));
    }

    static long mask(IntegerType type) {
        return type.signed() ? -1 : -1L >>> (Long.SIZE - type.precision());
    }

    static long and(long value, long mask) {
        return value & mask;
    }

    static ValueLayout carrier(IntegerType type) {
        return switch ((int) type.size()) {
            case 1 -> ValueLayout.JAVA_BYTE;
            case 2 -> ValueLayout.JAVA_SHORT;
            case 4 -> ValueLayout.JAVA_INT;
            default -> ValueLayout.JAVA_LONG;
        };
    }

    /** Returns an accessor that works {@code offset} bytes further on. */
    static MethodHandle shifted(MethodHandle accessor, long offset) {
        MethodHandle sum = function(Long.class, "sum", long.class, long.class, long.class);
        return MethodHandles.filterArguments(accessor, 1, MethodHandles.insertArguments(sum, 1, offset));
    }

    static <T> T present(@Nullable T component, String path) {
        if (component == null) {
            throw new IllegalArgumentException("The component " + path + " is null, which HDF5 cannot store");
        }
        return component;
    }

    static <T> T expect(Class<T> kind, @Nullable Object value, String path) {
        if (!kind.isInstance(value)) {
            throw new IllegalArgumentException(
                    "The component " + path + " needs a " + kind.getSimpleName() + ", not " + value);
        }
        return kind.cast(value);
    }

    static Hdf5Exception misfit(String path, @Nullable Object value, Object target) {
        return new Hdf5Exception(
                Hdf5Exception.Kind.CONVERSION, "The value " + value + " of " + path + " does not fit " + target);
    }

    /**
     * Returns what a handle threw, to be thrown again. A record's constructor and accessors declare nothing checked.
     */
    static RuntimeException unchecked(Throwable thrown) {
        if (thrown instanceof Error error) {
            throw error;
        }
        return thrown instanceof RuntimeException unchecked ? unchecked : new UndeclaredThrowableException(thrown);
    }
}
