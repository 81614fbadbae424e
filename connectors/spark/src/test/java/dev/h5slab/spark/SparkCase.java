package dev.h5slab.spark;

import dev.h5slab.Hdf5File;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.VirtualSource;
import dev.h5slab.type.Datatype;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.spark.sql.DataFrameReader;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;
import org.junit.jupiter.api.io.TempDir;

/** One local session for all tests, since starting one takes seconds. */
abstract class SparkCase {
    /** Two cores, and two attempts at each task. */
    static final SparkSession SPARK = Loopback.builder()
            .master("local[2,2]")
            .config("spark.sql.shuffle.partitions", 2)
            .config("spark.sql.warehouse.dir", "target/warehouse-" + UUID.randomUUID())
            .getOrCreate();

    @TempDir
    Path dir;

    static DataFrameReader reader(String dataset) {
        return SPARK.read().format("h5slab").option("dataset", dataset);
    }

    static Dataset<Row> fixture(String name, String dataset) {
        return reader(dataset)
                .load(Path.of(System.getProperty("h5slab.fixtures"), "cases", name + ".h5")
                        .toString());
    }

    /** Returns each row as text, with its columns between bars. */
    static List<String> rows(Dataset<Row> table) {
        return table.collectAsList().stream()
                .map(row -> row.mkString("|").replace("ArraySeq", ""))
                .toList();
    }

    /** Writes a file whose dataset {@code n} holds the value. */
    Path write(String name, Object value) throws IOException {
        Path path = dir.resolve(name);
        Files.createDirectories(path.getParent());
        try (Hdf5File file = Hdf5File.overwrite(path)) {
            file.write("n", value);
        }
        return path;
    }

    /** Writes {@code master.h5}, whose dataset {@code n} joins the two ints of each of some files. */
    Path writeMaster(String... files) {
        var sources = new ArrayList<VirtualSource>();
        for (String name : files) {
            long start = 2L * sources.size();
            sources.add(new VirtualSource(name, "n", Selection.all(), Selection.of(Slice.range(start, start + 2))));
        }
        Path path = dir.resolve("master.h5");
        try (Hdf5File file = Hdf5File.create(path)) {
            file.createDataset("n", Datatype.INT32, Shape.of(2L * files.length), Storage.virtual(sources));
        }
        return path;
    }
}
