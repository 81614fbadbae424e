package dev.h5slab.spark;

import dev.h5slab.Hdf5File;
import dev.h5slab.arrow.ArrowSink;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.write.DataWriter;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.execution.arrow.ArrowWriter;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.ArrowUtils;
import org.jspecify.annotations.Nullable;

/** Writes one attempt of one task to a file of its own in the staging folder. */
final class PartWriter implements DataWriter<InternalRow> {
    private static final int CHUNK_BYTES = 1 << 20;
    private static final long MAX_PENDING_BYTES = 64 << 20;
    private static final int ROWS_BETWEEN_WEIGHINGS = 16;

    /** Makes the writers on the executors. */
    record Factory(Options options, StructType schema, String staging) implements DataWriterFactory {
        @Override
        public DataWriter<InternalRow> createWriter(int partition, long attempt) {
            return new PartWriter(options, schema, partition, Path.of(staging, "attempt-" + attempt + ".h5"));
        }
    }

    /** Tells the driver of a whole, closed file. */
    record Written(int partition, String file) implements WriterCommitMessage {}

    /** Tells the driver that a task had no rows. */
    record Nothing() implements WriterCommitMessage {}

    private final Options options;
    private final int partition;
    private final Path path;
    private final int chunkRows;
    private final BufferAllocator allocator =
            ArrowUtils.rootAllocator().newChildAllocator("h5slab writer", 0, Long.MAX_VALUE);
    private final ArrowWriter pending;
    private int pendingRows;
    private @Nullable Hdf5File file;
    private @Nullable ArrowSink sink;

    private PartWriter(Options options, StructType schema, int partition, Path path) {
        this.options = options;
        this.partition = partition;
        this.path = path;
        this.chunkRows =
                options.chunkRows() > 0 ? options.chunkRows() : Math.max(1, CHUNK_BYTES / schema.defaultSize());
        this.pending = ArrowWriter.create(VectorSchemaRoot.create(SparkTypes.toArrow(schema), allocator));
    }

    @Override
    public void write(InternalRow row) {
        pending.write(row);
        pendingRows++;
        if (pendingRows == chunkRows
                || (pendingRows % ROWS_BETWEEN_WEIGHINGS == 0 && pending.sizeInBytes() > MAX_PENDING_BYTES)) {
            flush();
        }
    }

    private void flush() {
        pending.finish();
        if (sink == null) {
            // A small part gets a small chunk, since an unfiltered chunk is stored whole.
            int rows = options.chunkRows() > 0 || pendingRows == 0 ? chunkRows : pendingRows;
            file = Hdf5File.create(path, Options.forTask());
            sink = ArrowSink.create(file, options.dataset(), pending.root().getSchema(), options.storage(rows));
        }
        sink.append(pending.root());
        pending.reset();
        pendingRows = 0;
    }

    @Override
    public WriterCommitMessage commit() {
        // The first task writes even no rows, so that the folder keeps the schema.
        if (pendingRows > 0 || partition == 0) {
            flush();
        }
        if (file == null) {
            return new Nothing();
        }
        file.sync();
        file.close();
        return new Written(partition, path.toString());
    }

    @Override
    public void abort() throws IOException {
        try {
            closeFile();
        } finally {
            Files.deleteIfExists(path);
        }
    }

    @Override
    public void close() {
        try (allocator;
                VectorSchemaRoot _ = pending.root()) {
            closeFile();
        }
    }

    private void closeFile() {
        if (file != null) {
            file.close();
        }
    }
}
