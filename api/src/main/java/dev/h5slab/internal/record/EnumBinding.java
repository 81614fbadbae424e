package dev.h5slab.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An enum or String component over a stored enum. They meet by name, and a name that only one side has is an error
 * when a row holds it.
 */
// Arrays keep boxing and hashing out of each row; bindings are never compared.
@SuppressWarnings({"ArrayRecordComponent", "EnumOrdinal"})
public record EnumBinding(
        String path,
        Class<?> kind,
        IntegerField base,
        Map<String, Long> members,
        Map<Long, Object> byValue,
        @Nullable Object[] bySmallValue,
        @Nullable Long[] byOrdinal)
        implements Binding {
    private static final int SMALL_VALUES = 256;

    public static EnumBinding of(String path, Class<?> kind, IntegerField base, Map<String, Long> members) {
        Object[] constants = kind.isEnum() ? kind.getEnumConstants() : new Object[0];
        Map<String, Object> byName =
                Stream.of(constants).collect(Collectors.toMap(EnumBinding::name, Function.identity()));
        var byValue = new HashMap<Long, Object>();
        @Nullable Object[] bySmallValue = new Object[SMALL_VALUES];
        @Nullable Long[] byOrdinal = new Long[constants.length];
        members.forEach((name, value) -> {
            Object constant = kind.isEnum() ? byName.get(name) : name;
            if (constant instanceof Enum<?> known) {
                byOrdinal[known.ordinal()] = value;
            }
            if (constant != null) {
                byValue.put(value, constant);
            }
            if (value >= 0 && value < SMALL_VALUES) {
                bySmallValue[value.intValue()] = constant;
            }
        });
        if (byValue.isEmpty()) {
            throw new IllegalArgumentException("The component " + path + " shares no name with " + base);
        }
        return new EnumBinding(path, kind, base, members, byValue, bySmallValue, byOrdinal);
    }

    public static String name(Object constant) {
        return constant instanceof Enum<?> named ? named.name() : constant.toString();
    }

    @Override
    public MethodHandle getter() {
        MethodHandle getter =
                MethodHandles.filterReturnValue(base.load(), Handles.bound(this, "decode", Object.class, long.class));
        return getter.asType(getter.type().changeReturnType(kind));
    }

    @Override
    public MethodHandle setter() {
        MethodHandle setter =
                MethodHandles.filterArguments(base.store(), 2, Handles.bound(this, "encode", long.class, Object.class));
        return setter.asType(setter.type().changeParameterType(2, kind));
    }

    Object decode(long value) {
        Object constant = value >= 0 && value < SMALL_VALUES ? bySmallValue[(int) value] : byValue.get(value);
        if (constant == null) {
            throw unknown(value);
        }
        return constant;
    }

    private RuntimeException unknown(long value) {
        String name = members.entrySet().stream()
                .filter(member -> member.getValue() == value)
                .map(Map.Entry::getKey)
                .findAny()
                .orElse(value + ", which has no name,");
        return Handles.misfit(path, name, kind.getSimpleName());
    }

    long encode(@Nullable Object component) {
        Long value = component instanceof Enum<?> constant
                ? byOrdinal[constant.ordinal()]
                : members.get(name(Handles.present(component, path)));
        if (value == null) {
            throw Handles.misfit(path, component, base);
        }
        return value;
    }

    @Override
    public Object toValue(@Nullable Object component) {
        return name(decode(encode(component)));
    }

    @Override
    public Object fromValue(@Nullable Object value) {
        return decode(
                switch (Handles.present(value, path)) {
                    case Number nameless -> nameless.longValue();
                    case Boolean flag -> flag ? 1 : 0;
                    case Object name -> encode(name);
                });
    }
}
