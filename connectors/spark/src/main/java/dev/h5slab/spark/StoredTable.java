package dev.h5slab.spark;

import dev.h5slab.arrow.ArrowSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;

/** The table in one file, whose columns meet Spark's by name, in the way that the session compares names. */
record StoredTable(ArrowSource source, boolean caseSensitive) {
    /** Returns the stored name of a column. */
    Optional<String> find(String name) {
        return find(source.columnNames(), name, caseSensitive);
    }

    /** Returns the one of some names that a name means. One that is spelt the same comes first. */
    static Optional<String> find(List<String> names, String name, boolean caseSensitive) {
        if (names.contains(name)) {
            return Optional.of(name);
        }
        List<String> matches = caseSensitive
                ? List.of()
                : names.stream().filter(name::equalsIgnoreCase).toList();
        if (matches.size() > 1) {
            throw new IllegalArgumentException("The name " + name + " could be any of " + matches);
        }
        return matches.stream().findFirst();
    }

    /** Returns the table with the named columns, or with all for none. If {@code lenient}, it may lack some. */
    ArrowSource choose(List<String> columns, boolean lenient) {
        return columns.isEmpty()
                ? source
                : source.withColumns(columns.stream()
                        .filter(name -> !lenient || find(name).isPresent())
                        .map(name -> find(name).orElse(name))
                        .toArray(String[]::new));
    }

    /**
     * Returns a schema with this file's spelling of its names, field for field. A field that the file lacks keeps its
     * name, or is left out if {@code lenient}.
     */
    StructType spell(StructType schema, boolean lenient) {
        List<String> names = source.columnNames();
        var fields = new ArrayList<StructField>();
        for (StructField field : schema.fields()) {
            Optional<String> stored = find(names, field.name(), caseSensitive);
            if (stored.isPresent() && field.dataType().existsRecursively(StructType.class::isInstance)) {
                Field type =
                        source.withColumns(stored.get()).schema().getFields().getFirst();
                fields.add(spell(field, type, lenient));
            } else if (stored.isPresent() || !lenient) {
                fields.add(
                        field.copy(stored.orElse(field.name()), field.dataType(), field.nullable(), field.metadata()));
            }
        }
        return new StructType(fields.toArray(StructField[]::new));
    }

    private StructField spell(StructField field, Field stored, boolean lenient) {
        return field.copy(
                stored.getName(), spell(field.dataType(), stored, lenient), field.nullable(), field.metadata());
    }

    private DataType spell(DataType type, Field stored, boolean lenient) {
        List<Field> children = stored.getChildren();
        if (type instanceof ArrayType array && children.size() == 1) {
            return new ArrayType(spell(array.elementType(), children.getFirst(), lenient), array.containsNull());
        }
        if (!(type instanceof StructType struct)) {
            return type;
        }
        List<String> names = children.stream().map(Field::getName).toList();
        var members = new ArrayList<StructField>();
        for (StructField member : struct.fields()) {
            Optional<String> name = find(names, member.name(), caseSensitive);
            if (name.isPresent()) {
                members.add(spell(member, children.get(names.indexOf(name.get())), lenient));
            } else if (!lenient) {
                members.add(member);
            }
        }
        return new StructType(members.toArray(StructField[]::new));
    }
}
