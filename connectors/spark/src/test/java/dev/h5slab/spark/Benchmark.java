package dev.h5slab.spark;

import static dev.h5slab.space.Slice.range;
import static dev.h5slab.type.Datatype.FLOAT32;
import static dev.h5slab.type.Datatype.INT32;
import static dev.h5slab.type.Datatype.INT64;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.h5slab.Hdf5File;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Filter;
import dev.h5slab.storage.Storage;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.view.View;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.DoubleSummaryStatistics;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.SparkSession;

/** Times one aggregate over the same rows in HDF5 and in Parquet. The script {@code benchmark} runs it. */
final class Benchmark {
    /** Each format has so many copies of one file, since writing every row would take longer than all the queries. */
    private static final int FILES = 20;

    private static final int MAX_RUNS = 5;
    private static final int SECONDS_FOR_RUNS = 8;
    private static final int KEYS = 16;
    private static final int BLOCK_ROWS = 1 << 20;
    private static final int CHUNK_ROWS = 1 << 16;
    private static final String COMPOUND = "hdf5-compound";
    private static final String COLUMNS = "hdf5-columns-zstd";
    private static final String PARQUET = "parquet-snappy";

    private Benchmark() {}

    /** Takes an empty folder and a row count. One JVM serves both core counts, so that Spark warms up only once. */
    public static void main(String[] args) throws IOException, InterruptedException {
        for (int cores : new int[] {2, 1}) {
            measure(Path.of(args[0]), Long.parseLong(args[1]) / FILES, cores);
        }
    }

    private static void holdTo(int cores, int attempts) throws IOException, InterruptedException {
        String pid = Long.toString(ProcessHandle.current().pid());
        Process taskset = new ProcessBuilder("taskset", "--all-tasks", "--pid", "--cpu-list", "0-" + (cores - 1), pid)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        // It fails if a thread ends while it goes through them, so a failure is worth another try.
        if (taskset.waitFor() != 0) {
            if (attempts == 1) {
                throw new IllegalStateException("taskset could not hold the JVM to " + cores + " cores");
            }
            holdTo(cores, attempts - 1);
        }
    }

    private static void measure(Path dir, long fileRows, int cores) throws IOException, InterruptedException {
        try (SparkSession spark =
                Loopback.builder().master("local[" + cores + "]").getOrCreate()) {
            if (!Files.exists(dir.resolve(PARQUET))) {
                write(spark, dir, fileRows);
            }
            holdTo(cores, 3);
            for (String format : List.of(COMPOUND, COLUMNS, PARQUET)) {
                Path folder = dir.resolve(format);
                time(load(spark, format, folder.resolve("0")), expected(fileRows, 1));
                report(folder, load(spark, format, folder), fileRows, cores);
            }
        }
    }

    private static Dataset<Row> load(SparkSession spark, String format, Path path) {
        return format.equals(PARQUET)
                ? spark.read().parquet(path.toString())
                : spark.read().format("h5slab").option("dataset", "t").load(path.toString());
    }

    private static void write(SparkSession spark, Path dir, long fileRows) throws IOException {
        Path compound = Files.createDirectory(dir.resolve(COMPOUND)).resolve("0");
        Path columns = Files.createDirectory(dir.resolve(COLUMNS)).resolve("0");
        Path parquet = Files.createDirectory(dir.resolve(PARQUET)).resolve("0");
        writeHdf5(compound, columns, fileRows);
        Path written = dir.resolve("written");
        load(spark, COMPOUND, compound).coalesce(1).write().parquet(written.toString());
        try (DirectoryStream<Path> parts = Files.newDirectoryStream(written, "part-*")) {
            Files.move(parts.iterator().next(), parquet);
        }
        for (Path first : List.of(compound, columns, parquet)) {
            for (int copy = 1; copy < FILES; copy++) {
                Files.copy(first, first.resolveSibling(Integer.toString(copy)));
            }
        }
    }

    /** Returns the random bits that a row's values are cut from. */
    private static long bits(long row) {
        return new SplittableRandom(row).nextLong();
    }

    private static int key(long bits) {
        return (int) (bits & (KEYS - 1));
    }

    /** Prices are multiples of a power of two, so that their sum is exact in any order. */
    private static float price(long bits) {
        return ((bits >>> 8) & 0xFFFFF) / 64f;
    }

    private static long amount(long bits) {
        return bits >>> 44;
    }

    private static void writeHdf5(Path compoundPath, Path columnsPath, long rows) {
        CompoundType type = Datatype.compound()
                .add("time", INT64)
                .add("key", INT32)
                .add("price", FLOAT32)
                .add("amount", INT64);
        Storage zstd = Storage.chunked(Math.min(rows, CHUNK_ROWS)).shuffle().filter(Filter.zstd(1));
        try (Hdf5File compound = Hdf5File.create(compoundPath);
                Hdf5File packed = Hdf5File.create(columnsPath);
                Arena arena = Arena.ofConfined()) {
            compound.createDataset("t", type, Shape.of(rows));
            for (CompoundType.Member member : type.members()) {
                packed.createDataset("t/" + member.name(), member.type(), Shape.of(rows), zstd);
            }
            MemorySegment memory = arena.allocate(BLOCK_ROWS * type.size(), Long.BYTES);
            for (long start = 0; start < rows; start += BLOCK_ROWS) {
                long count = Math.min(BLOCK_ROWS, rows - start);
                for (long i = 0; i < count; i++) {
                    long bits = bits(start + i);
                    memory.set(JAVA_LONG, i * type.size(), start + i);
                    memory.set(JAVA_INT, i * type.size() + 8, key(bits));
                    memory.set(JAVA_FLOAT, i * type.size() + 12, price(bits));
                    memory.set(JAVA_LONG, i * type.size() + 16, amount(bits));
                }
                View block = View.of(memory, type, Shape.of(count));
                Selection target = Selection.of(range(start, start + count));
                compound.dataset("t").write(target, block);
                for (String name : type.names()) {
                    packed.dataset("t/" + name).write(target, block.field(name));
                }
            }
        }
    }

    private static Row expected(long fileRows, int files) {
        long keys = 0;
        double prices = 0;
        long amounts = 0;
        for (long row = 0; row < fileRows; row++) {
            long bits = bits(row);
            keys += key(bits);
            prices += price(bits);
            amounts += amount(bits);
        }
        return RowFactory.create(keys * files, prices * files, amounts * files);
    }

    /** Returns the seconds that the query takes, once its answer proves right. */
    private static double time(Dataset<Row> table, Row expected) {
        long start = System.nanoTime();
        Row result = table.selectExpr("sum(key)", "sum(price)", "sum(amount)").first();
        double seconds = (System.nanoTime() - start) / 1e9;
        if (!result.equals(expected)) {
            throw new IllegalStateException("The sums are " + result + ", not " + expected);
        }
        return seconds;
    }

    private static void report(Path folder, Dataset<Row> table, long fileRows, int cores) {
        Row expected = expected(fileRows, FILES);
        var seconds = new DoubleSummaryStatistics();
        while (seconds.getCount() < MAX_RUNS && seconds.getSum() < SECONDS_FOR_RUNS) {
            seconds.accept(time(table, expected));
        }
        System.out.printf(
                Locale.ROOT,
                "| %s | %d | %d | %d | %.2f | %.2f | %.1f |%n",
                folder.getFileName(),
                FileUtils.sizeOf(folder.toFile()) / 1_000_000,
                cores,
                seconds.getCount(),
                seconds.getMin(),
                seconds.getMax(),
                fileRows * FILES / seconds.getMin() / 1e6);
    }
}
