package dev.h5slab.spark;

import dev.h5slab.Hdf5File;
import dev.h5slab.arrow.ArrowSink;
import dev.h5slab.arrow.ColumnOptions;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * How one file stores its columns. Spark calls nearly every column nullable and knows no text's length, so the rows
 * decide. Columns are named as in {@code position.x} and {@code samples[]}.
 *
 * @param nullable the columns with room for a null
 * @param longest the bytes that each column of text has room for; above {@code fixedText}, its length is variable
 */
record PartLayout(Options options, Schema declared, Set<String> nullable, Map<String, Integer> longest) {
    /** Returns the layout before any row has been seen. */
    static PartLayout of(Options options, Schema declared) {
        var empty = new PartLayout(options, declared, Set.of(), Map.of());
        if (options.nullable().equals(List.of("*"))) {
            return empty.withAllNulls();
        }
        Set<String> known = empty.fields().keySet();
        for (String name : options.nullable()) {
            if (!known.contains(name)) {
                throw new IllegalArgumentException(
                        "The option nullable names \"" + name + "\", which is none of " + known);
            }
        }
        return new PartLayout(options, declared, Set.copyOf(options.nullable()), Map.of());
    }

    /** Returns this layout with room for nulls wherever Spark's schema allows one. */
    PartLayout withAllNulls() {
        var all = new HashSet<>(nullable);
        fields().forEach((path, field) -> {
            if (field.isNullable()) {
                all.add(path);
            }
        });
        return new PartLayout(options, declared, all, longest);
    }

    private Map<String, Field> fields() {
        var fields = new LinkedHashMap<String, Field>();
        declared.getFields().forEach(field -> collect(field, field.getName(), fields));
        return fields;
    }

    private static void collect(Field field, String path, Map<String, Field> fields) {
        fields.put(path, field);
        field.getChildren().forEach(child -> collect(child, path(field, path, child), fields));
    }

    private static String path(Field parent, String path, Field child) {
        return parent.getType() instanceof ArrowType.Struct ? path + "." + child.getName() : path + "[]";
    }

    /** Returns a layout that also holds a batch, which equals this one if that does. */
    PartLayout holding(VectorSchemaRoot batch) {
        var wider = new PartLayout(options, declared, new HashSet<>(nullable), new HashMap<>(longest));
        batch.getFieldVectors().forEach(vector -> wider.widen(vector, vector.getName(), 0));
        return wider;
    }

    private void widen(FieldVector vector, String path, int nullParents) {
        int nulls = vector.getNullCount();
        if (nulls > nullParents) {
            nullable.add(path);
        }
        int limit = options.fixedText();
        int room = longest.getOrDefault(path, 0);
        // What lies in a list is stored beside the table and is not compressed, so a fixed length gains nothing there.
        if (vector instanceof VarCharVector text && room <= limit && limit > 0 && !path.contains("[]")) {
            int needed = 1;
            for (int row = 0; row < text.getValueCount(); row++) {
                needed = Math.max(needed, text.getValueLength(row));
            }
            if (needed > room) {
                longest.put(path, Math.max(needed, Math.min(limit, 2 * room)));
            }
        }
        for (FieldVector child : vector.getChildrenFromFields()) {
            // Spark sets the members of a null struct to null too, but those are never stored.
            widen(child, path(vector.getField(), path, child.getField()), vector instanceof StructVector ? nulls : 0);
        }
    }

    /** Returns the bytes that the columns of fixed text take in a row. */
    long textBytes() {
        return longest.values().stream()
                .filter(bytes -> bytes <= options.fixedText())
                .mapToLong(Integer::longValue)
                .sum();
    }

    /** Creates the table in a file. */
    ArrowSink create(Hdf5File file, int chunkRows) {
        ColumnOptions columns = ColumnOptions.defaults().withNulls();
        for (Map.Entry<String, Integer> text : longest.entrySet()) {
            if (text.getValue() <= options.fixedText()) {
                columns = columns.withFixedText(text.getKey(), text.getValue());
            }
        }
        var schema = new Schema(declared.getFields().stream()
                .map(field -> stored(field, field.getName()))
                .toList());
        return ArrowSink.create(file, options.dataset(), schema, options.storage(chunkRows), columns);
    }

    private Field stored(Field field, String path) {
        return new Field(
                field.getName(),
                new FieldType(nullable.contains(path), field.getType(), null, field.getMetadata()),
                field.getChildren().stream()
                        .map(child -> stored(child, path(field, path, child)))
                        .toList());
    }
}
