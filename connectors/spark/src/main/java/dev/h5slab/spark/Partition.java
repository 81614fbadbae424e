package dev.h5slab.spark;

import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.sql.connector.read.InputPartition;

/** The rows that one task reads: a part of a large file, or several small ones. */
record Partition(List<Range> ranges) implements InputPartition {
    /** Below this, starting a task costs more than sharing the work saves. Opening a file counts as much. */
    private static final long MIN_BYTES = 4 << 20;

    /** The rows of a file from {@code start} up to {@code end}. */
    record Range(String file, long start, long end) implements Serializable {}

    /** Splits the first {@code rows} rows at chunk boundaries, so that no chunk is decoded by two tasks. */
    static List<Partition> plan(Survey survey, long rows, int cores, long maxBytes) {
        double total = survey.sources().stream()
                .mapToDouble(source -> (double) source.rows() * source.rowBytes() + MIN_BYTES)
                .sum();
        long target = Math.min(maxBytes, Math.max(MIN_BYTES, (long) (total / cores)));
        int asked = survey.options().partitionRows();
        var partitions = new ArrayList<Partition>();
        var ranges = new ArrayList<Range>();
        long bytes = 0;
        long left = rows;
        for (Survey.Source source : survey.sources()) {
            long wanted = asked > 0 ? asked : Math.max(1, target / source.rowBytes());
            long step = Math.ceilDiv(wanted, source.chunkRows()) * source.chunkRows();
            long length = Math.min(left, source.rows());
            left -= length;
            for (long start = 0; start < length; start += step) {
                long end = Math.min(length, start + step);
                long cost = (end - start) * source.rowBytes() + MIN_BYTES;
                if (!ranges.isEmpty() && (asked > 0 || bytes + cost > target)) {
                    partitions.add(new Partition(List.copyOf(ranges)));
                    ranges.clear();
                    bytes = 0;
                }
                ranges.add(new Range(source.file().toString(), start, end));
                bytes += cost;
            }
        }
        if (!ranges.isEmpty()) {
            partitions.add(new Partition(List.copyOf(ranges)));
        }
        return partitions;
    }
}
