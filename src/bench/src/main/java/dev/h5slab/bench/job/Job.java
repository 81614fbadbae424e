package dev.h5slab.bench.job;

import dev.h5slab.space.Shape;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** One timed operation. Every dataset has a file of its own, in which it is named {@value #DATASET}. */
public sealed interface Job
        permits Job.Write, Job.Read, Job.Points, Job.Records, Job.Append, Job.Find, Job.Repack, Task {
    String DATASET = "data";

    /** The rows of a table's chunk, and of a peer's batch. */
    int BATCH = 65_536;

    /**
     * Creates a file, writes a dataset from memory, and closes the file. The memory starts as the first bytes of the
     * flat file {@code source}. Without a chunk shape the dataset is contiguous.
     */
    record Write(
            Path file,
            Path source,
            Region memory,
            Element stored,
            @Nullable Shape chunk,
            Codec codec) implements Job {
        public Write into(Path other) {
            return new Write(other, source, memory, stored, chunk, codec);
        }

        /** Tells whether the first axis is unlimited, as a table's is. */
        public boolean isUnlimited() {
            return chunk != null && stored == Element.TICK;
        }
    }

    /**
     * Reads a block at each origin, one call each, into consecutive regions. The last two axes advance by {@code step}.
     */
    record Read(Write input, List<long[]> origins, int step, Region memory) implements Job {
        public long[] steps() {
            long[] steps = new long[memory.shape().rank()];
            Arrays.setAll(steps, axis -> axis >= steps.length - 2 ? step : 1);
            return steps;
        }

        public long byteSize() {
            return origins.size() * memory.byteSize();
        }

        public Read from(Path file) {
            return new Read(input.into(file), origins, step, memory);
        }
    }

    /** Reads scattered elements in one call. */
    record Points(Write input, List<long[]> points) implements Job {
        public Region memory() {
            return Region.dense(input.stored(), points.size());
        }
    }

    /** Makes a record of each row of a table, and sums them. */
    record Records(Write input) implements Job {}

    /** Grows a table from nothing until it is what {@code table} would write at once. */
    record Append(Write table) implements Job {}

    /** Runs a command that rewrites one file as another, of shuffled deflate at level 4. */
    record Repack(Write input, Write result) implements Job {}

    /** Lists the datasets that have an attribute whose name contains {@value #NEEDLE}. */
    record Find(Path file, int datasets) implements Job {
        public static final String NEEDLE = "att";
    }
}
