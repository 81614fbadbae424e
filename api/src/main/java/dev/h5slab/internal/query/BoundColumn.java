package dev.h5slab.internal.query;

import dev.h5slab.type.ArrayType;
import dev.h5slab.type.ComplexType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.FixedStringType;
import dev.h5slab.type.LogicalType;
import dev.h5slab.type.LogicalType.Kind;
import dev.h5slab.type.VariableStringType;
import java.util.ArrayList;
import java.util.List;

/**
 * A column of a condition, found in a dataset's type.
 *
 * @param path the way to its stored value
 * @param flags the flags of the nullable values on that way, all of which are set where it has a value
 */
record BoundColumn(ColumnPath name, ColumnPath path, LogicalType type, List<ColumnPath> flags) {
    static BoundColumn of(ColumnPath name, LogicalType whole) {
        BoundColumn column = new BoundColumn(name, ColumnPath.WHOLE, whole, List.of());
        for (Object step : name.steps()) {
            column = column.unwrapped(step instanceof String).into(step);
        }
        return column.unwrapped(true);
    }

    /** Steps to the value of a nullable, and to the only element of an array, which is how pandas stores a column. */
    private BoundColumn unwrapped(boolean loneElements) {
        if (type.kind() == Kind.NULLABLE) {
            var more = new ArrayList<>(flags);
            more.add(path.then("present"));
            return new BoundColumn(name, path.then("value"), type.element(), more).unwrapped(loneElements);
        }
        return loneElements && length() == 1 ? into(0).unwrapped(true) : this;
    }

    private long length() {
        return type.kind() == Kind.LIST && type.stored() instanceof ArrayType array
                ? array.shape().elementCount()
                : 0;
    }

    private BoundColumn into(Object step) {
        if (!(step instanceof Integer index)) {
            LogicalType members = type.stored() instanceof ComplexType complex
                    ? LogicalType.of(Datatype.complex(complex.part()))
                    : type;
            return new BoundColumn(name, path.then(step), members.member((String) step), flags);
        } else if (index < 0 || index >= length()) {
            throw new IllegalArgumentException("There is no " + name + " in " + type);
        }
        return new BoundColumn(name, path.then(step), type.element(), flags);
    }

    boolean isText() {
        return type.stored() instanceof FixedStringType || type.stored() instanceof VariableStringType;
    }

    /** Tells whether this is another program's time, which a batch first brings into our own form. */
    boolean isForeign() {
        return type.kind() != Kind.COMPOUND
                && type.kind() != Kind.LIST
                && !type.canonical().equals(type);
    }

    IllegalArgumentException cannotCompare(Object value) {
        String other = value instanceof BoundColumn column
                ? column.name + ", which holds " + column.type
                : "the " + value.getClass().getSimpleName() + " " + value;
        return new IllegalArgumentException(name + " holds " + type + ", which cannot be compared with " + other);
    }
}
