package dev.h5slab.spark;

import static java.util.Objects.requireNonNull;

import dev.h5slab.Hdf5File;
import dev.h5slab.arrow.ArrowSource;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.execution.vectorized.ConstantColumnVector;
import org.apache.spark.sql.execution.vectorized.OnHeapColumnVector;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.unsafe.types.UTF8String;
import org.jspecify.annotations.Nullable;

/** Reads a partition's ranges in turn, with one file open at a time. */
final class PartitionBatches implements PartitionReader<ColumnarBatch> {
    private static final int METADATA_BATCH_ROWS = 1 << 16;

    private final RowScan.Readers scan;
    private final Iterator<Partition.Range> ranges;
    private final BufferAllocator allocator =
            ArrowUtils.rootAllocator().newChildAllocator("h5slab reader", 0, Long.MAX_VALUE);
    private Partition.Range range = new Partition.Range("", 0, 0);
    private long next;
    private @Nullable Hdf5File file;
    private @Nullable ArrowReader reader;
    private @Nullable ColumnarBatch batch;

    PartitionBatches(RowScan.Readers scan, Partition partition) {
        this.scan = scan;
        this.ranges = partition.ranges().iterator();
    }

    @Override
    public boolean next() throws IOException {
        if (next == range.end()) {
            closeFile();
            if (!ranges.hasNext()) {
                return false;
            }
            open(ranges.next());
        }
        int rows = (int) Math.min(METADATA_BATCH_ROWS, range.end() - next);
        Iterator<FieldVector> stored = Collections.emptyIterator();
        if (reader != null) {
            reader.loadNextBatch();
            rows = reader.getVectorSchemaRoot().getRowCount();
            stored = reader.getVectorSchemaRoot().getFieldVectors().iterator();
        }
        List<String> storedNames = List.of(scan.stored().fieldNames());
        var columns = new ArrayList<ColumnVector>();
        for (String name : scan.schema().fieldNames()) {
            columns.add(storedNames.contains(name) ? NumberColumn.of(stored.next()) : metadata(name, rows));
        }
        batch = new ColumnarBatch(columns.toArray(ColumnVector[]::new), rows) {
            // The reader loads the same vectors again, and closing a struct vector would drop its children.
            @Override
            public void closeIfFreeable() {}
        };
        next += rows;
        return true;
    }

    private void open(Partition.Range following) {
        range = following;
        next = range.start();
        if (scan.stored().isEmpty()) {
            return;
        }
        file = Hdf5File.open(Path.of(range.file()), Options.forTask());
        ArrowSource source = ArrowSource.of(file.node(scan.dataset()))
                .withSchema(SparkTypes.toArrow(scan.stored()))
                .withRows(range.start(), range.end());
        try {
            reader = (scan.batchRows() > 0 ? source.withBatchRows(scan.batchRows()) : source).open(allocator);
        } catch (IllegalArgumentException | IndexOutOfBoundsException changed) {
            throw new IllegalStateException(
                    range.file() + " has changed since it was loaded; load it again. " + changed.getMessage(), changed);
        }
    }

    private ColumnVector metadata(String name, int rows) {
        if (name.equals(Hdf5Table.FILE)) {
            var constant = new ConstantColumnVector(rows, DataTypes.StringType);
            constant.setUtf8String(UTF8String.fromString(range.file()));
            return constant;
        }
        var indexes = new OnHeapColumnVector(rows, DataTypes.LongType);
        for (int i = 0; i < rows; i++) {
            indexes.putLong(i, next + i);
        }
        return indexes;
    }

    @Override
    public ColumnarBatch get() {
        return requireNonNull(batch);
    }

    private void closeFile() throws IOException {
        try (Hdf5File _ = file;
                ArrowReader _ = reader) {
            file = null;
            reader = null;
        }
    }

    @Override
    public void close() throws IOException {
        try (allocator) {
            closeFile();
        }
    }
}
