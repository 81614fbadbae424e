package dev.h5slab.arrow;

import static java.util.Objects.requireNonNull;

import dev.h5slab.Node;
import dev.h5slab.space.Slice;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;
import org.jspecify.annotations.Nullable;

/**
 * A table to read as Arrow batches. Immutable. The table is a compound dataset, whose members are the columns; any
 * other dataset, as one column with the dataset's name; or a group, whose equally long datasets are the columns. Each
 * index of the first axis is a row, and further axes are fixed-size lists.
 *
 * {@snippet :
 * try (ArrowReader reader = ArrowSource.of(file.dataset("/T/CON")).withColumns("price").open(allocator)) {
 *     while (reader.loadNextBatch()) {
 *         VectorSchemaRoot batch = reader.getVectorSchemaRoot();
 *     }
 * }
 * }
 */
public final class ArrowSource {
    private static final long BATCH_BYTES = 1 << 20;
    private static final long MAX_BATCH_BYTES = 128 << 20;

    /** A guess at what a row's variable-length value takes, which only reading would tell. */
    private static final long VARIABLE_BYTES = 256;

    private final Node table;
    private final @Nullable List<String> names;
    private final @Nullable Schema requested;
    private final Slice rows;
    private final int batchRows;

    private ArrowSource(
            Node table, @Nullable List<String> names, @Nullable Schema requested, Slice rows, int batchRows) {
        this.table = table;
        this.names = names;
        this.requested = requested;
        this.rows = rows;
        this.batchRows = batchRows;
    }

    /** Returns the source of all rows and columns of a dataset or group. Its file must stay open while it is used. */
    public static ArrowSource of(Node table) {
        return new ArrowSource(requireNonNull(table), null, null, Slice.all(), 0);
    }

    /** Returns this source with only these columns, in this order. It replaces earlier columns or a schema. */
    public ArrowSource withColumns(String... columns) {
        Columns.checkDistinct(List.of(columns));
        return new ArrowSource(table, List.of(columns), null, rows, batchRows);
    }

    /**
     * Returns this source with the columns that a schema names, converted to its types. A number becomes any type of
     * number that holds its value, an enum its name or its number, and a fixed array a list of either kind.
     */
    public ArrowSource withSchema(Schema schema) {
        List<String> columns = schema.getFields().stream().map(Field::getName).toList();
        Columns.checkDistinct(columns);
        return new ArrowSource(table, columns, schema, rows, batchRows);
    }

    /** Returns this source with only the rows from {@code start} up to {@code end}, counted from the table's first. */
    public ArrowSource withRows(long start, long end) {
        return new ArrowSource(table, names, requested, Slice.range(start, end), batchRows);
    }

    /** Returns this source with batches of at most so many rows. By default they are whole chunks, about 1 MiB. */
    public ArrowSource withBatchRows(int count) {
        if (count < 1) {
            throw new IllegalArgumentException("A batch needs at least one row, not " + count);
        }
        return new ArrowSource(table, names, requested, rows, count);
    }

    /** Returns the names of all the table's columns, whichever are chosen, and whether or not they can be read. */
    public List<String> columnNames() {
        return Columns.names(table);
    }

    /**
     * Returns the schema of the batches.
     *
     * @throws IllegalArgumentException if a column is missing, differs in length, or cannot be read as an Arrow type
     */
    public Schema schema() {
        return schema(columns());
    }

    /**
     * Returns the number of rows that a reader gives.
     *
     * @throws IndexOutOfBoundsException if the chosen rows pass the table's end
     */
    public long rowCount() {
        return rows(columns()).length();
    }

    /** Returns the rows in a chunk, the most of any column, or 1 without chunks. Split work at multiples of it. */
    public long chunkRows() {
        return chunkRows(columns());
    }

    /** Returns the bytes that the chosen columns take in one row, uncompressed. Variable lengths are guessed. */
    public long rowBytes() {
        return rowBytes(columns());
    }

    /** Returns a reader whose batches are allocated from {@code allocator}. Closing it leaves the file open. */
    public ArrowReader open(BufferAllocator allocator) {
        List<Column> columns = columns();
        Slice range = rows(columns);
        int size = batchRows > 0 ? batchRows : defaultBatchRows(columns);
        return new BatchReader(
                columns, schema(columns), range.start(), range.start() + range.length(), size, allocator);
    }

    private List<Column> columns() {
        return Columns.of(table, names);
    }

    private Schema schema(List<Column> columns) {
        if (requested == null) {
            return new Schema(columns.stream()
                    .map(column -> Fields.of(column.name(), column.cell(), column.name()))
                    .toList());
        }
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            Compatibility.READING.check(requested.getFields().get(i), column.cell(), column.name());
        }
        return requested;
    }

    private Slice rows(List<Column> columns) {
        return rows.within((columns.isEmpty() ? Columns.of(table, null) : columns)
                .getFirst()
                .rowCount());
    }

    private static long chunkRows(List<Column> columns) {
        return columns.stream()
                .flatMap(column -> column.dataset().storage().chunkShape().stream())
                .mapToLong(chunk -> chunk.length(0))
                .max()
                .orElse(1);
    }

    private static long rowBytes(List<Column> columns) {
        return columns.stream()
                .map(Column::cell)
                .mapToLong(cell -> cell.size() + (cell.isViewable() ? 0 : VARIABLE_BYTES))
                .sum();
    }

    private static int defaultBatchRows(List<Column> columns) {
        long bytes = Math.max(1, rowBytes(columns));
        long chunk = chunkRows(columns);
        long wholeChunks = Math.max(1, BATCH_BYTES / bytes / chunk) * chunk;
        return (int) Math.min(wholeChunks, Math.max(1, MAX_BATCH_BYTES / bytes));
    }
}
