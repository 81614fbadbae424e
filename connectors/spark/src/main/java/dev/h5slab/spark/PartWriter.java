package dev.h5slab.spark;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.mapreduce.Job;
import org.apache.hadoop.mapreduce.TaskAttemptContext;
import org.apache.spark.SparkEnv;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.execution.arrow.ArrowWriter;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.OutputWriter;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.util.ArrowUtils;
import org.apache.spark.util.Utils;
import scala.Option;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;

/** Writes one file of one task. libhdf5 writes only local files, so any other is uploaded once it is whole. */
final class PartWriter extends OutputWriter {
    private static final long MAX_PENDING_BYTES = 64 << 20;
    private static final int ROWS_BETWEEN_WEIGHINGS = 16;

    /** What Spark's file writer is given. It is public because Spark makes it by reflection. */
    public static final class Format implements FileFormat {
        @Override
        public Option<StructType> inferSchema(SparkSession spark, Map<String, String> options, Seq<FileStatus> files) {
            return Option.empty();
        }

        @Override
        public OutputWriterFactory prepareWrite(
                SparkSession spark, Job job, Map<String, String> options, StructType schema) {
            return new Factory(Options.of(options));
        }

        /** Names that differ only in case are distinct in HDF5. */
        @Override
        public boolean allowDuplicatedColumnNames() {
            return true;
        }

        @Override
        public String toString() {
            return "h5slab";
        }
    }

    /** Makes the writers on the executors. */
    private static final class Factory extends OutputWriterFactory {
        private static final long serialVersionUID = 1;

        private final Options options;

        Factory(Options options) {
            this.options = options;
        }

        @Override
        public String getFileExtension(TaskAttemptContext context) {
            return ".h5";
        }

        @Override
        public OutputWriter newInstance(String path, StructType schema, TaskAttemptContext context) {
            try {
                return new PartWriter(options, schema, new Path(path), context.getConfiguration());
            } catch (IOException failure) {
                throw new UncheckedIOException("Cannot write " + path + ": " + failure, failure);
            }
        }
    }

    private final Path path;
    private final Configuration hadoop;
    private final BufferAllocator allocator;
    private final PartFile part;
    private final ArrowWriter pending;
    private int pendingRows;
    private boolean closed;

    private PartWriter(Options options, StructType schema, Path path, Configuration hadoop) throws IOException {
        this.path = path;
        this.hadoop = hadoop;
        java.nio.file.Path workFolder = Locations.isLocal(path)
                ? Files.createDirectories(Locations.local(path.getParent()))
                : java.nio.file.Path.of(Utils.getLocalDir(SparkEnv.get().conf()));
        this.allocator = ArrowUtils.rootAllocator().newChildAllocator("h5slab writer", 0, Long.MAX_VALUE);
        this.part = new PartFile(options, schema, workFolder, allocator);
        this.pending = ArrowWriter.create(VectorSchemaRoot.create(SparkTypes.toArrow(schema.asNullable()), allocator));
    }

    @Override
    public String path() {
        return path.toString();
    }

    @Override
    public void write(InternalRow row) {
        pending.write(row);
        pendingRows++;
        if (pendingRows >= part.rowsToFillChunk()
                || (pendingRows % ROWS_BETWEEN_WEIGHINGS == 0 && pending.sizeInBytes() > MAX_PENDING_BYTES)) {
            flush();
        }
    }

    private void flush() {
        pending.finish();
        try {
            part.append(pending.root());
        } catch (IOException failure) {
            throw new UncheckedIOException("Cannot write " + path + ": " + failure, failure);
        }
        pending.reset();
        pendingRows = 0;
    }

    /** Spark closes the writer of a failed task too. */
    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        try (allocator;
                VectorSchemaRoot _ = pending.root();
                part) {
            if (!TaskContext.get().isFailed()) {
                flush();
                deliver(part.finish());
            }
        } catch (IOException failure) {
            throw new UncheckedIOException("Cannot write " + path + ": " + failure, failure);
        }
    }

    private void deliver(java.nio.file.Path whole) throws IOException {
        if (Locations.isLocal(path)) {
            Files.move(whole, Locations.local(path));
            return;
        }
        try (OutputStream out = path.getFileSystem(hadoop).create(path, false)) {
            Files.copy(whole, out);
        }
    }
}
