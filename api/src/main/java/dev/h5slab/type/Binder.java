package dev.h5slab.type;

import java.lang.annotation.Annotation;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.Constructor;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Binds a record's components to the members of a given compound, or to the types that they have by themselves. */
final class Binder {
    private static final Map<Class<?>, IntegerType> INTEGERS = Map.of(
            byte.class, Datatype.INT8,
            short.class, Datatype.INT16,
            char.class, Datatype.UINT16,
            int.class, Datatype.INT32,
            long.class, Datatype.INT64);

    private final MethodHandles.Lookup lookup;
    private final Source source;
    private final Set<Class<?>> enclosing = new HashSet<>();

    /** Where the given compound comes from, which decides how freely it is read. */
    enum Source {
        /** It describes memory exactly. */
        MEMORY,
        /** It comes from a layout, which cannot say "enum" or "half". */
        LAYOUT,
        /** A dataset has it, and can convert the numbers that no Java primitive holds. */
        DATASET
    }

    Binder(MethodHandles.Lookup lookup, Source source) {
        this.lookup = lookup;
        this.source = source;
    }

    static String memberName(RecordComponent component) {
        Name name = component.getAnnotation(Name.class);
        return name == null ? component.getName() : name.value();
    }

    RecordBinding record(String path, Class<?> kind, @Nullable CompoundType given) {
        RecordComponent[] components = kind.getRecordComponents();
        if (components == null || components.length == 0) {
            throw new IllegalArgumentException(path + " must be a record with at least one component");
        }
        if (!enclosing.add(kind)) {
            throw new IllegalArgumentException("The component " + path + " contains itself, which HDF5 cannot store");
        }
        var parts = new ArrayList<RecordBinding.Part>();
        var names = new HashSet<String>();
        for (RecordComponent component : components) {
            String name = memberName(component);
            String inner = path + "." + component.getName();
            if (name.isEmpty() || !names.add(name)) {
                throw new IllegalArgumentException(
                        "The component " + inner + " needs a name of its own, not \"" + name + '"');
            }
            if (given != null && !given.names().contains(name)) {
                throw new IllegalArgumentException("There is no member \"" + name + "\" for the component " + inner
                        + "; the members are " + given.names());
            }
            checkAnnotations(inner, component);
            Datatype member = given == null ? null : given.member(name).type();
            Binding binding = bind(inner, component.getType(), component, member);
            parts.add(new RecordBinding.Part(name, open(component.getAccessor()), binding));
        }
        enclosing.remove(kind);
        return RecordBinding.of(path, compound(parts, given), open(constructor(kind, components)), parts);
    }

    private static CompoundType compound(List<RecordBinding.Part> parts, @Nullable CompoundType given) {
        var types = new HashMap<String, Datatype>();
        CompoundType packed = Datatype.compound();
        for (RecordBinding.Part part : parts) {
            types.put(part.name(), part.binding().type());
            packed = packed.add(part.name(), part.binding().type());
        }
        if (given == null) {
            return packed.toNative();
        }
        var members = new ArrayList<CompoundType.Member>();
        for (CompoundType.Member member : given.members()) {
            Datatype type = types.get(member.name());
            if (type != null && type.size() != member.type().size()) {
                return packed;
            }
            if (type != null) {
                members.add(new CompoundType.Member(member.name(), member.offset(), type));
            }
        }
        return new CompoundType(given.size(), members);
    }

    private Binding bind(String path, Class<?> kind, RecordComponent component, @Nullable Datatype given) {
        if (!kind.isArray() && given instanceof ArrayType array && array.shape().elementCount() == 1) {
            // pandas stores a lone column as an array of one.
            return bind(path, kind, component, array.element());
        }
        if (kind.isRecord()) {
            return switch (given) {
                case null -> record(path, kind, null);
                case CompoundType compound -> record(path, kind, compound);
                case ComplexType complex -> record(path, kind, Datatype.complex(complex.part()));
                default -> throw mismatch(path, kind, given);
            };
        }
        if (kind.isArray()) {
            return array(path, kind, component, given);
        }
        Datatype natural = natural(path, kind, component);
        Datatype type = given == null ? natural : refine(given, natural);
        Binding binding = leaf(path, kind, component, type);
        if (binding == null && source == Source.DATASET) {
            Datatype converted =
                    kind.isPrimitive() && kind != boolean.class && isNumber(type) ? natural : type.toNative();
            binding = leaf(path, kind, component, converted);
        }
        if (binding == null) {
            throw mismatch(path, kind, type);
        }
        return binding;
    }

    /** Adds to a layout's type what only the component can say. */
    private Datatype refine(Datatype given, Datatype natural) {
        if (source != Source.LAYOUT) {
            return given;
        }
        return switch (given) {
            case IntegerType integer when natural instanceof EnumType named -> new EnumType(integer, named.members());
            case IntegerType integer
            when natural instanceof IntegerType own && !own.signed() ->
                IntegerType.of(integer.size(), false).withOrder(integer.order());
            case IntegerType integer
            when integer.size() == 2 && natural.equals(Datatype.FLOAT16) -> Datatype.FLOAT16.withOrder(integer.order());
            case ArrayType array
            when isText(natural) && array.shape().rank() == 1 && array.element().size() == 1 ->
                new FixedStringType(
                        array.size(),
                        FixedStringType.Padding.NULL_TERMINATED,
                        natural instanceof FixedStringType text ? text.encoding() : Encoding.UTF8);
            default -> given;
        };
    }

    private static boolean isText(Datatype type) {
        return type instanceof FixedStringType || type instanceof VariableStringType;
    }

    private static boolean isNumber(Datatype type) {
        return type instanceof FloatType || integerOf(type) != null;
    }

    private static @Nullable IntegerType integerOf(Datatype type) {
        return switch (type) {
            case IntegerType integer -> integer;
            case BitfieldType bits -> bits.asInteger();
            case EnumType named -> named.base();
            default -> null;
        };
    }

    private static @Nullable Binding leaf(String path, Class<?> kind, RecordComponent component, Datatype type) {
        IntegerType integer = integerOf(type);
        if (integer != null && Handles.isPlain(integer)) {
            IntegerType held = INTEGERS.get(kind);
            if (kind == boolean.class && (!(type instanceof EnumType named) || named.isBoolean())) {
                return new BooleanBinding(path, type, integer);
            }
            if (type instanceof EnumType named && (kind.isEnum() || kind == String.class)) {
                return EnumBinding.of(path, kind, named);
            }
            if (held != null) {
                Datatype own = natural(path, kind, component);
                boolean holdsBits = own.equals(IntegerType.of(held.size(), false));
                return IntegerBinding.of(path, kind, holdsBits ? (IntegerType) own : held, type, integer);
            }
        }
        return switch (type) {
            case FloatType real
            when (kind == float.class || kind == double.class) && FloatBinding.isPlain(real) ->
                new FloatBinding(path, kind, real);
            case FixedStringType text when kind == String.class -> TextBinding.of(path, text);
            case VariableStringType text when kind == String.class -> new StringBinding(path, text);
            default -> null;
        };
    }

    private Binding array(String path, Class<?> kind, RecordComponent component, @Nullable Datatype given) {
        Class<?> inner = kind.componentType();
        if (given instanceof OpaqueType && inner == byte.class) {
            var bytes = IntegerBinding.of(path, inner, Datatype.INT8, Datatype.INT8, Datatype.INT8);
            return new ArrayBinding(path, kind, given, bytes);
        }
        Binding element = bind(
                path,
                inner,
                component,
                switch (given) {
                    case null -> null;
                    case ArrayType array -> array.element();
                    case SequenceType sequence -> sequence.element();
                    default -> throw mismatch(path, kind, given);
                });
        Length length = kind == component.getType() ? component.getAnnotation(Length.class) : null;
        Datatype type = Datatype.sequence(element.type());
        if (given instanceof ArrayType array) {
            type = new ArrayType(element.type(), array.shape());
        } else if (given == null && length != null) {
            type = Datatype.array(
                    element.type(), IntStream.of(length.value()).asLongStream().toArray());
        }
        return new ArrayBinding(path, kind, type, element);
    }

    /** The type that a component which is neither a record nor an array has in a new table. */
    private static Datatype natural(String path, Class<?> kind, RecordComponent component) {
        IntegerType integer = INTEGERS.get(kind);
        if (integer != null) {
            Unsigned unsigned = component.getAnnotation(Unsigned.class);
            return unsigned == null
                    ? integer
                    : IntegerType.of(unsigned.value() == 0 ? integer.size() : unsigned.value() / 8, false);
        } else if (kind == float.class) {
            return component.isAnnotationPresent(Half.class) ? Datatype.FLOAT16 : Datatype.FLOAT32;
        } else if (kind == double.class) {
            return Datatype.FLOAT64;
        } else if (kind == boolean.class) {
            return Datatype.BOOL;
        } else if (kind == String.class) {
            Text text = component.getAnnotation(Text.class);
            return text == null
                    ? Datatype.STRING
                    : new FixedStringType(text.value(), FixedStringType.Padding.NULL_PADDED, text.encoding());
        } else if (kind.isEnum() && kind.getEnumConstants().length > 0) {
            String[] names =
                    Stream.of(kind.getEnumConstants()).map(EnumBinding::name).toArray(String[]::new);
            return EnumType.of(names.length <= 256 ? Datatype.UINT8 : Datatype.UINT16, names);
        }
        throw new IllegalArgumentException("The component " + path + " has the unsupported type " + kind.getTypeName()
                + "; use a primitive, a String, an enum, a record, or an array of them");
    }

    private static Class<?> innermost(Class<?> kind) {
        return kind.isArray() ? innermost(kind.componentType()) : kind;
    }

    private static void checkAnnotations(String path, RecordComponent component) {
        Class<?> leaf = innermost(component.getType());
        IntegerType integer = INTEGERS.get(leaf);
        for (Annotation annotation : component.getAnnotations()) {
            String needs = switch (annotation) {
                case Text text when leaf != String.class || text.value() < 1 -> "a String and a positive size";
                case Half _ when leaf != float.class -> "a float";
                case Unsigned unsigned
                when integer == null
                        || !Set.of(0, 8, 16, 32, 64).contains(unsigned.value())
                        || unsigned.value() > integer.precision() ->
                    "an integer, and 8, 16, 32 or 64 bits that it can hold";
                case Length length
                when !component.getType().isArray()
                        || IntStream.of(length.value()).min().orElse(0) < 1 -> "an array and positive lengths";
                default -> null;
            };
            if (needs != null) {
                throw new IllegalArgumentException(
                        "@" + annotation.annotationType().getSimpleName() + " on " + path + " needs " + needs);
            }
        }
    }

    private static IllegalArgumentException mismatch(String path, Class<?> kind, Datatype type) {
        return new IllegalArgumentException(
                "The component " + path + " is of type " + kind.getSimpleName() + ", which cannot hold " + type);
    }

    private static Constructor<?> constructor(Class<?> kind, RecordComponent[] components) {
        try {
            return kind.getDeclaredConstructor(
                    Stream.of(components).map(RecordComponent::getType).toArray(Class<?>[]::new));
        } catch (NoSuchMethodException e) {
            throw new LinkageError(kind + " has no canonical constructor", e);
        }
    }

    private MethodHandle open(Executable member) {
        Class<?> owner = member.getDeclaringClass();
        try {
            MethodHandles.Lookup access =
                    member.trySetAccessible() ? lookup : MethodHandles.privateLookupIn(owner, lookup);
            return member instanceof Method method
                    ? access.unreflect(method)
                    : access.unreflectConstructor((Constructor<?>) member);
        } catch (IllegalAccessException e) {
            throw new IllegalArgumentException(
                    "The record " + owner.getName() + " is hidden in " + owner.getModule()
                            + "; call RecordType.of(" + owner.getSimpleName()
                            + ".class, MethodHandles.lookup()) from that module",
                    e);
        }
    }
}
