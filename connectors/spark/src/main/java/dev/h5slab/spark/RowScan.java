package dev.h5slab.spark;

import java.util.List;
import java.util.Objects;
import java.util.OptionalLong;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.FileSourceOptions;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.v2.FilePartitionReaderFactory;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;
import org.apache.spark.util.SerializableConfiguration;
import org.jspecify.annotations.Nullable;

/** Reads some columns of the files' first {@code rows} rows. */
record RowScan(
        SparkSession spark, Configuration hadoop, FileBatches.Request request, List<Survey.Source> sources, long rows)
        implements Batch, SupportsReportStatistics {
    private record Size(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

    /** Opens files on the executors. Its base class names the input file, and passes over bad ones on request. */
    private static final class Readers extends FilePartitionReaderFactory {
        private static final long serialVersionUID = 1;

        private final FileBatches.Request request;
        private final FileSourceOptions tolerance;
        private final Broadcast<SerializableConfiguration> hadoop;

        Readers(FileBatches.Request request, Broadcast<SerializableConfiguration> hadoop) {
            this.request = request;
            this.tolerance = request.options().fileSource();
            this.hadoop = hadoop;
        }

        @Override
        public FileSourceOptions options() {
            return tolerance;
        }

        @Override
        public boolean supportColumnarReads(InputPartition partition) {
            return true;
        }

        @Override
        public PartitionReader<ColumnarBatch> buildColumnarReader(PartitionedFile range) {
            return new FileBatches(request, range, hadoop.value().value());
        }

        @Override
        public PartitionReader<InternalRow> buildReader(PartitionedFile range) {
            throw new UnsupportedOperationException("The h5slab format is read in columnar batches only");
        }
    }

    @Override
    public StructType readSchema() {
        return request.schema();
    }

    @Override
    public Batch toBatch() {
        return this;
    }

    @Override
    public String description() {
        return "Rows: " + rows + ", Files: " + sources.size() + ", PushedFilters: " + request.filters()
                + ", ReadSchema: " + readSchema().catalogString();
    }

    @Override
    public InputPartition[] planInputPartitions() {
        int cores = spark.sparkContext().defaultParallelism();
        long maxBytes = spark.sessionState().conf().filesMaxPartitionBytes();
        return Splits.plan(sources, rows, request.options().partitionRows(), cores, maxBytes)
                .toArray(InputPartition[]::new);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
        return new Readers(request, SerializableConfiguration.broadcast(spark.sparkContext(), hadoop));
    }

    /** Counts whole rows even when columns are pruned: too low a size would make Spark broadcast large frames. */
    @Override
    public Statistics estimateStatistics() {
        long rowBytes =
                sources.stream().mapToLong(Survey.Source::rowBytes).max().orElse(0);
        return new Size(OptionalLong.of((long) ((double) rows * rowBytes)), OptionalLong.of(rows));
    }

    /** Spark reuses the result of an equal scan, which Hadoop's settings do not tell apart. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RowScan scan
                && rows == scan.rows
                && request.equals(scan.request)
                && sources.equals(scan.sources);
    }

    @Override
    public int hashCode() {
        return Objects.hash(request, rows);
    }
}
