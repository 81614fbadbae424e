package dev.h5slab.type;

import dev.h5slab.internal.record.ArrayBinding;
import dev.h5slab.internal.record.Binding;
import dev.h5slab.internal.record.BooleanBinding;
import dev.h5slab.internal.record.EnumBinding;
import dev.h5slab.internal.record.FloatBinding;
import dev.h5slab.internal.record.IntegerBinding;
import dev.h5slab.internal.record.IntegerField;
import dev.h5slab.internal.record.RecordAccess;
import dev.h5slab.internal.record.RecordBinding;
import dev.h5slab.internal.record.StringBinding;
import dev.h5slab.internal.record.TextBinding;
import java.lang.annotation.Annotation;
import java.lang.invoke.MethodHandles;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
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

    private final RecordAccess access;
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

    /** A binding, and the type of what it stores. */
    record Bound(Datatype type, Binding binding) {}

    Binder(MethodHandles.Lookup lookup, Source source) {
        this.access = new RecordAccess(lookup);
        this.source = source;
    }

    static String memberName(RecordComponent component) {
        Name name = component.getAnnotation(Name.class);
        return name == null ? component.getName() : name.value();
    }

    Bound record(String path, Class<?> kind, @Nullable CompoundType given) {
        RecordComponent[] components = kind.getRecordComponents();
        if (components == null || components.length == 0) {
            throw new IllegalArgumentException(path + " must be a record with at least one component");
        }
        if (!enclosing.add(kind)) {
            throw new IllegalArgumentException("The component " + path + " contains itself, which HDF5 cannot store");
        }
        var bound = new LinkedHashMap<String, Bound>();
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
            bound.put(name, bind(inner, component.getType(), component, member));
        }
        enclosing.remove(kind);
        CompoundType type = compound(bound, given);
        var parts = new ArrayList<RecordBinding.Part>();
        bound.forEach((name, each) -> parts.add(new RecordBinding.Part(
                name,
                type.member(name).offset(),
                access.open(components[parts.size()].getAccessor()),
                each.binding())));
        return new Bound(type, RecordBinding.of(path, access.constructor(kind, components), parts));
    }

    private static CompoundType compound(Map<String, Bound> parts, @Nullable CompoundType given) {
        var types = new HashMap<String, Datatype>();
        CompoundType packed = Datatype.compound();
        for (Map.Entry<String, Bound> part : parts.entrySet()) {
            types.put(part.getKey(), part.getValue().type());
            packed = packed.add(part.getKey(), part.getValue().type());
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

    private Bound bind(String path, Class<?> kind, RecordComponent component, @Nullable Datatype given) {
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
            type = kind.isPrimitive() && kind != boolean.class && isNumber(type) ? natural : type.toNative();
            binding = leaf(path, kind, component, type);
        }
        if (binding == null) {
            throw mismatch(path, kind, given == null ? type : given);
        }
        return new Bound(type, binding);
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
        if (integer != null && isPlain(integer)) {
            IntegerType held = INTEGERS.get(kind);
            if (kind == boolean.class && (!(type instanceof EnumType named) || named.isBoolean())) {
                return new BooleanBinding(path, type instanceof EnumType, field(integer, integer));
            }
            if (type instanceof EnumType named && (kind.isEnum() || kind == String.class)) {
                return EnumBinding.of(path, kind, field(integer, named), named.members());
            }
            if (held != null) {
                Datatype own = natural(path, kind, component);
                boolean holdsBits = own.equals(IntegerType.of(held.size(), false));
                return IntegerBinding.of(
                        path,
                        kind,
                        field(holdsBits ? (IntegerType) own : held, own),
                        type instanceof EnumType named ? named.members() : Map.of(),
                        field(integer, integer));
            }
        }
        return switch (type) {
            case FloatType real
            when (kind == float.class || kind == double.class) && isPlain(real) ->
                new FloatBinding(path, kind, (int) real.size(), real.order(), real.toString());
            case FixedStringType text
            when kind == String.class ->
                TextBinding.of(
                        path,
                        text::get,
                        text::set,
                        Math.toIntExact(text.size()),
                        text.padding() == FixedStringType.Padding.SPACE_PADDED ? (byte) ' ' : 0);
            case VariableStringType _ when kind == String.class -> new StringBinding(path);
            default -> null;
        };
    }

    private Bound array(String path, Class<?> kind, RecordComponent component, @Nullable Datatype given) {
        Class<?> inner = kind.componentType();
        if (given instanceof OpaqueType && inner == byte.class) {
            IntegerField int8 = field(Datatype.INT8, Datatype.INT8);
            return elements(
                    path, kind, given, new Bound(Datatype.INT8, IntegerBinding.of(path, inner, int8, Map.of(), int8)));
        }
        Bound element = bind(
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
        return elements(path, kind, type, element);
    }

    private static Bound elements(String path, Class<?> kind, Datatype type, Bound element) {
        ArrayBinding.Form form = switch (type) {
            case SequenceType _ -> ArrayBinding.Form.SEQUENCE;
            case OpaqueType _ -> ArrayBinding.Form.OPAQUE;
            default -> ArrayBinding.Form.FIXED;
        };
        long stride = element.type().size();
        return new Bound(
                type,
                new ArrayBinding(
                        path,
                        kind,
                        form,
                        Math.toIntExact(type.size() / stride),
                        stride,
                        type.toString(),
                        element.binding()));
    }

    private static IntegerField field(IntegerType type, Datatype named) {
        return new IntegerField((int) type.size(), type.signed(), type.order(), named.toString());
    }

    /** Tells whether one Java primitive holds exactly this integer's bytes. */
    private static boolean isPlain(IntegerType type) {
        return type.size() <= Long.BYTES && Long.bitCount(type.size()) == 1 && type.precision() == 8 * type.size();
    }

    private static boolean isPlain(FloatType type) {
        return List.of(Datatype.FLOAT16, Datatype.FLOAT32, Datatype.FLOAT64).contains(type.toNative());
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
}
