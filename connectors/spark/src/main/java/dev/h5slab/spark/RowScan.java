package dev.h5slab.spark;

import java.util.List;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.PartitionReaderFactory;
import org.apache.spark.sql.connector.read.Statistics;
import org.apache.spark.sql.connector.read.SupportsReportStatistics;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.sql.vectorized.ColumnarBatch;

/** Reads some columns of the files' first {@code rows} rows. */
record RowScan(Survey survey, StructType readSchema, long rows) implements Batch, SupportsReportStatistics {
    private record Size(OptionalLong sizeInBytes, OptionalLong numRows) implements Statistics {}

    /**
     * Opens partitions on the executors.
     *
     * @param stored the part of {@code schema} that is in the files, as against metadata columns
     */
    record Readers(String dataset, int batchRows, StructType schema, StructType stored)
            implements PartitionReaderFactory {
        @Override
        public boolean supportColumnarReads(InputPartition partition) {
            return true;
        }

        @Override
        public PartitionReader<ColumnarBatch> createColumnarReader(InputPartition partition) {
            return new PartitionBatches(this, (Partition) partition);
        }

        @Override
        public PartitionReader<InternalRow> createReader(InputPartition partition) {
            throw new UnsupportedOperationException("The h5slab format is read in columnar batches only");
        }
    }

    @Override
    public Batch toBatch() {
        return this;
    }

    @Override
    public String description() {
        return "Rows: " + rows + ", Files: " + survey.sources().size() + ", ReadSchema: " + readSchema.catalogString();
    }

    @Override
    public InputPartition[] planInputPartitions() {
        int cores = SparkSession.active().sparkContext().defaultParallelism();
        return Partition.plan(survey, rows, cores, SQLConf.get().filesMaxPartitionBytes())
                .toArray(InputPartition[]::new);
    }

    @Override
    public PartitionReaderFactory createReaderFactory() {
        List<String> names = List.of(survey.schema().fieldNames());
        var stored = new StructType(Stream.of(readSchema.fields())
                .filter(field -> names.contains(field.name()))
                .toArray(StructField[]::new));
        return new Readers(survey.options().dataset(), survey.options().batchRows(), readSchema, stored);
    }

    /** Counts whole rows even when columns are pruned: too low a size would make Spark broadcast large frames. */
    @Override
    public Statistics estimateStatistics() {
        long rowBytes = survey.sources().stream()
                .mapToLong(Survey.Source::rowBytes)
                .max()
                .orElse(0);
        return new Size(OptionalLong.of((long) ((double) rows * rowBytes)), OptionalLong.of(rows));
    }
}
