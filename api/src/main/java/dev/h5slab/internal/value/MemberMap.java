package dev.h5slab.internal.value;

import dev.h5slab.type.CompoundType;
import java.util.AbstractMap;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The members of one compound element, unmodifiable and in order. All elements of a type share the index of names. */
final class MemberMap extends AbstractMap<String, @Nullable Object> {
    private final Map<String, Integer> index;
    private final @Nullable Object[] values;

    MemberMap(Map<String, Integer> index, @Nullable Object[] values) {
        this.index = index;
        this.values = values;
    }

    static Map<String, Integer> indexOf(CompoundType type) {
        var index = new LinkedHashMap<String, Integer>();
        for (CompoundType.Member member : type.members()) {
            index.put(member.name(), index.size());
        }
        return index;
    }

    @Override
    public @Nullable Object get(@Nullable Object name) {
        Integer at = index.get(name);
        return at == null ? null : values[at];
    }

    @Override
    public boolean containsKey(@Nullable Object name) {
        return index.containsKey(name);
    }

    @Override
    public int size() {
        return values.length;
    }

    @Override
    public Set<Map.Entry<String, @Nullable Object>> entrySet() {
        var members = new LinkedHashMap<String, @Nullable Object>();
        index.forEach((name, at) -> members.put(name, values[at]));
        return Collections.<String, @Nullable Object>unmodifiableMap(members).entrySet();
    }
}
