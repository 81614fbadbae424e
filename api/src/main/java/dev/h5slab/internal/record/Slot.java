package dev.h5slab.internal.record;

import static java.lang.invoke.MethodType.methodType;

import java.lang.annotation.Annotation;
import java.lang.reflect.AnnotatedArrayType;
import java.lang.reflect.AnnotatedElement;
import java.lang.reflect.AnnotatedParameterizedType;
import java.lang.reflect.AnnotatedType;
import java.lang.reflect.RecordComponent;
import java.lang.reflect.Type;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.OptionalInt;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * The place of a value in a record: a component, an element of its array, or what its Optional holds.
 *
 * @param kind the class of the value
 * @param written the type as the source has it, for its arguments and its marks; null where only the class is known
 * @param markedNullable whether the value may be null
 */
public record Slot(Class<?> kind, @Nullable AnnotatedType written, boolean markedNullable) {
    public static Slot of(RecordComponent component) {
        AnnotatedType written = component.getAnnotatedType();
        // Some libraries' marks belong to the declaration, and reach the accessor. Before an array they mean the array.
        return new Slot(component.getType(), written, isMarked(written) || isMarked(component.getAccessor()));
    }

    public static Slot of(Class<?> kind) {
        return new Slot(kind, null, false);
    }

    private static boolean isMarked(AnnotatedElement element) {
        for (Annotation annotation : element.getAnnotations()) {
            if (annotation.annotationType().getSimpleName().equals("Nullable")) {
                return true;
            }
        }
        return false;
    }

    public Absence absence() {
        if (kind == Optional.class) {
            return Absence.OPTIONAL;
        } else if (kind == OptionalInt.class) {
            return Absence.OPTIONAL_INT;
        } else if (kind == OptionalLong.class) {
            return Absence.OPTIONAL_LONG;
        } else if (kind == OptionalDouble.class) {
            return Absence.OPTIONAL_DOUBLE;
        }
        return markedNullable && !kind.isPrimitive() ? Absence.NULL : Absence.NEVER;
    }

    /** Returns the slot of the value when there is one, which is primitive if it can be. */
    public Slot present(String path) {
        if (kind == Optional.class) {
            Type held = null;
            AnnotatedType argument = null;
            if (written instanceof AnnotatedParameterizedType generic) {
                argument = generic.getAnnotatedActualTypeArguments()[0];
                held = argument.getType();
            }
            if (!(held instanceof Class<?> plain) || of(plain).absence() != Absence.NEVER) {
                throw new IllegalArgumentException(
                        "The component " + path + " must be an Optional of a plain class, not of " + held);
            }
            return new Slot(unboxed(plain), argument, false);
        } else if (kind == OptionalInt.class || kind == OptionalLong.class || kind == OptionalDouble.class) {
            return of(kind == OptionalInt.class ? int.class : kind == OptionalLong.class ? long.class : double.class);
        }
        return new Slot(unboxed(kind), written, false);
    }

    private static Class<?> unboxed(Class<?> kind) {
        return methodType(kind).unwrap().returnType();
    }

    /** Returns the slot of an array's elements. */
    public Slot element() {
        AnnotatedType inner =
                written instanceof AnnotatedArrayType array ? array.getAnnotatedGenericComponentType() : null;
        return new Slot(kind.componentType(), inner, inner != null && isMarked(inner));
    }

    /** Returns the class of the values within any arrays and Optionals. */
    public Class<?> innermost(String path) {
        Slot value = present(path);
        return value.kind.isArray() ? value.element().innermost(path) : value.kind;
    }
}
