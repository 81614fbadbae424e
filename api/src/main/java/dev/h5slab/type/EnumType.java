package dev.h5slab.type;

import static java.util.Objects.requireNonNull;

import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * An integer whose values have names. A stored value need not have one.
 *
 * @param base the integer that is stored, of at most 8 bytes
 * @param members each name with its value, in order; a 64-bit unsigned value is given by its bits
 */
public record EnumType(IntegerType base, Map<String, Long> members) implements AtomicType {
    /** Checks that there are members, and that their values are distinct and fit the base. */
    public EnumType {
        members = Collections.unmodifiableMap(new LinkedHashMap<>(members));
        if (base.size() > Long.BYTES || members.isEmpty() || new HashSet<>(members.values()).size() < members.size()) {
            throw new IllegalArgumentException(
                    "An enum needs a base of at most 8 bytes and distinct values: " + members);
        }
        int spare = Long.SIZE - base.precision();
        for (Map.Entry<String, Long> member : members.entrySet()) {
            long value = member.getValue();
            if (value != (base.signed() ? value << spare >> spare : value << spare >>> spare)) {
                throw new IllegalArgumentException("The enum member " + member + " does not fit " + base);
            }
        }
    }

    /** Returns the enum that numbers these names from 0. */
    public static EnumType of(IntegerType base, String... names) {
        var members = new LinkedHashMap<String, Long>();
        for (String name : names) {
            if (members.put(requireNonNull(name), (long) members.size()) != null) {
                throw new IllegalArgumentException("The enum member " + name + " is named twice");
            }
        }
        return new EnumType(base, members);
    }

    /** Tells whether the members are just FALSE = 0 and TRUE = 1. */
    public boolean isBoolean() {
        return members.equals(BOOL.members());
    }

    @Override
    public long size() {
        return base.size();
    }

    @Override
    public EnumType toNative() {
        return new EnumType(base.toNative(), members);
    }

    @Override
    public String toString() {
        return equals(BOOL) ? "bool" : "enum<" + base + ">" + members;
    }
}
