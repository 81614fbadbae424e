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
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.SplittableRandom;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** Times one aggregate over the same rows in HDF5 and in Parquet. The script {@code benchmark} runs it. */
final class Benchmark {
    /** The median leaves out the first run, which is slowed by compilation. */
    private static final int RUNS = 3;

    private static final int KEYS = 16;
    private static final int BLOCK_ROWS = 1 << 20;
    private static final int CHUNK_ROWS = 1 << 16;
    private static final List<String> HDF5_FILES = List.of("compound.h5", "columns-zstd.h5");
    private static final String PARQUET = "parquet-snappy";

    private Benchmark() {}

    /** Takes a folder, a row count and a core count. It writes the data first if the folder is empty. */
    public static void main(String[] args) throws IOException {
        Path dir = Path.of(args[0]);
        long rows = Long.parseLong(args[1]);
        int cores = Integer.parseInt(args[2]);
        try (SparkSession spark = Loopback.builder()
                .master("local[" + cores + "]")
                .config("spark.sql.shuffle.partitions", cores)
                .getOrCreate()) {
            if (!Files.exists(dir.resolve(PARQUET))) {
                writeHdf5(dir, rows);
                hdf5(spark, dir.resolve("compound.h5"))
                        .write()
                        .parquet(dir.resolve(PARQUET).toString());
            }
            List<String> expected = expected(rows);
            for (String name : HDF5_FILES) {
                time(dir.resolve(name), hdf5(spark, dir.resolve(name)), rows, cores, expected);
            }
            time(dir.resolve(PARQUET), spark.read().parquet(dir.resolve(PARQUET).toString()), rows, cores, expected);
        }
    }

    private static Dataset<Row> hdf5(SparkSession spark, Path file) {
        return spark.read().format("h5slab").option("dataset", "t").load(file.toString());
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

    private static void writeHdf5(Path dir, long rows) {
        CompoundType type = Datatype.compound()
                .add("time", INT64)
                .add("key", INT32)
                .add("price", FLOAT32)
                .add("amount", INT64);
        Storage zstd = Storage.chunked(Math.min(rows, CHUNK_ROWS)).shuffle().filter(Filter.zstd(1));
        try (Hdf5File compound = Hdf5File.create(dir.resolve("compound.h5"));
                Hdf5File packed = Hdf5File.create(dir.resolve("columns-zstd.h5"));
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

    private static List<String> expected(long rows) {
        double prices = 0;
        long amounts = 0;
        for (long row = 0; row < rows; row++) {
            long bits = bits(row);
            if (key(bits) < KEYS / 2) {
                prices += price(bits);
                amounts += amount(bits);
            }
        }
        return List.of("[" + prices + "," + amounts + "]");
    }

    private static void time(Path data, Dataset<Row> table, long rows, int cores, List<String> expected) {
        double[] seconds = new double[RUNS];
        for (int run = 0; run < RUNS; run++) {
            long start = System.nanoTime();
            List<Row> result = table.where("key < " + KEYS / 2)
                    .selectExpr("sum(price)", "sum(amount)")
                    .collectAsList();
            seconds[run] = (System.nanoTime() - start) / 1e9;
            if (!result.stream().map(Row::toString).toList().equals(expected)) {
                throw new IllegalStateException(data + " gives " + result + ", not " + expected);
            }
        }
        Arrays.sort(seconds);
        System.out.printf(
                Locale.ROOT,
                "| %s | %d | %d | %.2f | %.2f to %.2f | %.1f |%n",
                data.getFileName(),
                FileUtils.sizeOf(data.toFile()) / 1_000_000,
                cores,
                seconds[RUNS / 2],
                seconds[0],
                seconds[RUNS - 1],
                rows / seconds[RUNS / 2] / 1e6);
    }
}
