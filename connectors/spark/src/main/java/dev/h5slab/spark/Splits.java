package dev.h5slab.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import org.apache.hadoop.fs.BlockLocation;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.LocatedFileStatus;
import org.apache.spark.paths.SparkPath;
import org.apache.spark.sql.execution.datasources.FilePartition;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import scala.collection.immutable.Map$;

/**
 * Shares rows among tasks: a part of a large file, or several small ones. Spark's own split is by stored bytes, which
 * knows no chunks, so here a {@link PartitionedFile}'s start and length count rows.
 */
final class Splits {
    /** Below this, starting a task costs more than sharing the work saves. Opening a file counts as much. */
    private static final long MIN_BYTES = 4 << 20;

    private Splits() {}

    /**
     * Splits the first {@code rows} rows at chunk boundaries, so that no chunk is decoded by two tasks.
     *
     * @param asked the rows for each task, or 0
     */
    static List<FilePartition> plan(List<Survey.Source> sources, long rows, int asked, int cores, long maxBytes) {
        double total = sources.stream()
                .mapToDouble(source -> (double) source.rows() * source.rowBytes() + MIN_BYTES)
                .sum();
        long target = Math.min(maxBytes, Math.max(MIN_BYTES, (long) (total / cores)));
        var partitions = new ArrayList<FilePartition>();
        var ranges = new ArrayList<PartitionedFile>();
        long bytes = 0;
        long left = rows;
        for (Survey.Source source : sources) {
            long wanted = asked > 0 ? asked : Math.max(1, target / source.rowBytes());
            long step = Math.ceilDiv(wanted, source.chunkRows()) * source.chunkRows();
            long length = Math.min(left, source.rows());
            left -= length;
            for (long start = 0; start < length; start += step) {
                long end = Math.min(length, start + step);
                long cost = (end - start) * source.rowBytes() + MIN_BYTES;
                if (!ranges.isEmpty() && (asked > 0 || bytes + cost > target)) {
                    partitions.add(new FilePartition(partitions.size(), ranges.toArray(PartitionedFile[]::new)));
                    ranges.clear();
                    bytes = 0;
                }
                ranges.add(range(source, start, end));
                bytes += cost;
            }
        }
        if (!ranges.isEmpty()) {
            partitions.add(new FilePartition(partitions.size(), ranges.toArray(PartitionedFile[]::new)));
        }
        return partitions;
    }

    private static PartitionedFile range(Survey.Source source, long start, long end) {
        FileStatus status = source.file().status();
        return new PartitionedFile(
                source.file().partition(),
                SparkPath.fromFileStatus(status),
                start,
                end - start,
                hosts(status, (start + end) / 2.0 / source.rows()),
                status.getModificationTime(),
                status.getLen(),
                Map$.MODULE$.empty());
    }

    /** Returns the hosts of the block that lies so far through a file, where rows that were written in order are. */
    private static String[] hosts(FileStatus status, double fraction) {
        BlockLocation[] blocks =
                status instanceof LocatedFileStatus located ? located.getBlockLocations() : new BlockLocation[0];
        try {
            return blocks.length == 0
                    ? new String[0]
                    : blocks[Math.min(blocks.length - 1, (int) (fraction * blocks.length))].getHosts();
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
