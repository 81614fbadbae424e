package dev.h5slab.type;

import static java.lang.invoke.MethodType.methodType;

import dev.h5slab.internal.record.Binding;
import dev.h5slab.internal.record.Handles;
import dev.h5slab.internal.record.MappedBinding;
import dev.h5slab.internal.record.RecordAccess;
import dev.h5slab.internal.record.Slot;
import java.lang.invoke.MethodHandle;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The converter that a component names, with the two classes that it converts between. */
record ComponentConverter(Converter<Object, Object> converter, Class<?> own, Slot stored) {
    /** Returns null if the component names none. */
    @SuppressWarnings("unchecked") // Its methods check the classes of their arguments.
    static @Nullable ComponentConverter of(String path, RecordComponent component, RecordAccess access) {
        Convert convert = component.getAnnotation(Convert.class);
        if (convert == null) {
            return null;
        }
        Class<?> kind = convert.value();
        List<Method> declared = Stream.of(kind.getMethods())
                .filter(method -> method.getName().equals("toStored") && method.getParameterCount() == 1)
                .filter(method -> method.getReturnType() != Object.class && !method.isBridge())
                .toList();
        if (declared.size() != 1) {
            throw new IllegalArgumentException("The converter " + kind.getName() + " of " + path
                    + " must have one public method toStored, whose result is of the class that is stored");
        }
        MethodHandle constructor;
        try {
            constructor = access.open(kind.getDeclaredConstructor());
        } catch (NoSuchMethodException e) {
            throw new IllegalArgumentException(
                    "The converter " + kind.getName() + " of " + path + " needs a constructor without parameters", e);
        }
        Method toStored = declared.getFirst();
        try {
            return new ComponentConverter(
                    (Converter<Object, Object>) constructor.invoke(),
                    toStored.getParameterTypes()[0],
                    new Slot(toStored.getReturnType(), toStored.getAnnotatedReturnType(), false));
        } catch (Throwable thrown) {
            throw Handles.unchecked(thrown);
        }
    }

    boolean takes(Class<?> kind) {
        return own.isAssignableFrom(methodType(kind).wrap().returnType());
    }

    /** Returns the binding of the caller's class, around that of the stored class. Null passes by. */
    Binding around(String path, Class<?> kind, Binding binding) {
        return new MappedBinding(
                kind,
                binding,
                value -> value == null ? null : result(path, converter.fromStored(value)),
                value -> value == null ? null : result(path, converter.toStored(value)));
    }

    private static Object result(String path, @Nullable Object value) {
        if (value == null) {
            throw new IllegalArgumentException("The converter of " + path + " returned null");
        }
        return value;
    }
}
