package dev.h5slab.arrow;

import static java.util.Objects.requireNonNull;

import dev.h5slab.Dataset;
import dev.h5slab.Group;
import dev.h5slab.Node;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Storage;
import dev.h5slab.type.LogicalType;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.dictionary.DictionaryEncoder;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.DictionaryEncoding;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.apache.arrow.vector.types.pojo.Schema;

/**
 * A table that Arrow batches append to: a dataset that can grow along its first axis, or a group of such datasets, with
 * columns as in {@link ArrowSource}. A sink is immutable and buffers nothing. Only one thread may append at a time.
 *
 * {@snippet :
 * ArrowSink.create(file, "ticks", batch.getSchema(), Storage.chunked().deflate(4))
 *         .withSubstitute("price", Double.NaN)
 *         .append(batch);
 * }
 */
public final class ArrowSink {
    private final Node table;
    private final Map<String, Object> substitutes;

    private ArrowSink(Node table, Map<String, Object> substitutes) {
        this.table = table;
        this.substitutes = substitutes;
    }

    /** Returns the sink for a table that exists. Values are converted to the types that it stores. */
    public static ArrowSink of(Node table) {
        return new ArrowSink(requireNonNull(table), Map.of());
    }

    /**
     * Returns the sink for a new, empty compound dataset with a member for each field.
     *
     * @param storage chunked storage, whose first axis is made unlimited
     * @throws IllegalArgumentException if HDF5 has no type for a field, as for a map
     */
    public static ArrowSink create(Group parent, String path, Schema schema, Storage storage) {
        return create(parent, path, schema, storage, ColumnOptions.defaults());
    }

    /** Returns the sink for a new, empty compound dataset whose columns may have nulls or text of a fixed length. */
    public static ArrowSink create(Group parent, String path, Schema schema, Storage storage, ColumnOptions options) {
        LogicalType row = StoredTypes.of(schema.getFields(), options);
        Dataset dataset = parent.createDataset(path, row.stored(), Shape.of(0), storage.unlimited(0));
        try {
            dataset.setLogicalType(row);
        } catch (RuntimeException failure) {
            // Without their meaning, its times and decimals would pass for plain numbers.
            try {
                parent.delete(path);
            } catch (RuntimeException second) {
                failure.addSuppressed(second);
            }
            throw failure;
        }
        return of(dataset);
    }

    /**
     * Returns the sink for a new, empty compound dataset that fits a reader's batches. A dictionary-encoded column gets
     * the type of its values. No batch is read.
     */
    public static ArrowSink create(Group parent, String path, ArrowReader batches, Storage storage) throws IOException {
        return create(parent, path, batches, storage, ColumnOptions.defaults());
    }

    /** Returns the sink for a new, empty compound dataset that fits a reader's batches, with column options. */
    public static ArrowSink create(
            Group parent, String path, ArrowReader batches, Storage storage, ColumnOptions options) throws IOException {
        var fields = new ArrayList<Field>();
        for (Field field : batches.getVectorSchemaRoot().getSchema().getFields()) {
            DictionaryEncoding encoding = field.getDictionary();
            Field values = encoding == null
                    ? field
                    : batches.lookup(encoding.getId()).getVector().getField();
            boolean nullable = field.isNullable()
                    || (encoding != null
                            && batches.lookup(encoding.getId()).getVector().getNullCount() > 0);
            var type = new FieldType(nullable, values.getType(), values.getDictionary(), values.getMetadata());
            fields.add(new Field(field.getName(), type, values.getChildren()));
        }
        return create(parent, path, new Schema(fields), storage, options);
    }

    /**
     * Returns this sink with a value to write in place of a column's nulls. A member of a struct is named as in {@code
     * "position.x"}, and the items of a list as in {@code "samples[]"}.
     */
    public ArrowSink withSubstitute(String column, Object value) {
        var more = new HashMap<>(substitutes);
        more.put(requireNonNull(column), requireNonNull(value));
        return new ArrowSink(table, more);
    }

    /**
     * Appends a batch, whose columns meet the table's by name. If that fails, the table keeps its length.
     *
     * @throws IllegalArgumentException if the columns are not the table's, or a null has no room and no substitute
     */
    public void append(VectorSchemaRoot batch) {
        append(names(batch), batch.getFieldVectors(), batch.getRowCount());
    }

    /** Appends a reader's remaining batches, decoding its dictionaries. Those before one that fails are kept. */
    public void append(ArrowReader batches) throws IOException {
        VectorSchemaRoot batch = batches.getVectorSchemaRoot();
        while (batches.loadNextBatch()) {
            var vectors = new ArrayList<>(batch.getFieldVectors());
            var decoded = new ArrayList<FieldVector>();
            try {
                for (int i = 0; i < vectors.size(); i++) {
                    DictionaryEncoding encoding = vectors.get(i).getField().getDictionary();
                    if (encoding != null) {
                        decoded.add((FieldVector)
                                DictionaryEncoder.decode(vectors.get(i), batches.lookup(encoding.getId())));
                        vectors.set(i, decoded.getLast());
                    }
                }
                append(names(batch), vectors, batch.getRowCount());
            } finally {
                decoded.forEach(FieldVector::close);
            }
        }
    }

    private static List<String> names(VectorSchemaRoot batch) {
        return batch.getFieldVectors().stream().map(FieldVector::getName).toList();
    }

    private void append(List<String> names, List<FieldVector> vectors, int rows) {
        List<Column> columns = Columns.besideSubgroups(table);
        List<String> stored = columns.stream().map(Column::name).toList();
        if (names.size() != stored.size() || !names.containsAll(stored)) {
            throw new IllegalArgumentException(
                    table.path() + " has the columns " + stored + ", but the batch has " + names);
        }
        try (Arena scratch = Arena.ofConfined()) {
            var batch = new BatchWriter(columns, rows);
            for (Column column : columns) {
                batch.add(column, vectors.get(names.indexOf(column.name())), substitutes, scratch);
            }
            batch.append();
        }
    }
}
