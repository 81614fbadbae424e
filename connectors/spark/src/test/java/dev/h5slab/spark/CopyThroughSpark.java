package dev.h5slab.spark;

import dev.h5slab.Hdf5File;
import dev.h5slab.storage.Link;
import java.io.IOException;
import java.nio.file.Path;
import org.apache.spark.sql.Dataset;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.SparkSession;

/** The Spark half of {@code compare.py}: copies each table to Parquet and to HDF5, on executors of their own. */
public final class CopyThroughSpark {
    private CopyThroughSpark() {}

    public static void main(String[] args) throws IOException {
        Path dir = Path.of(args[0]);
        Path input = dir.resolve("input.h5");
        try (SparkSession spark = Loopback.builder().getOrCreate();
                Hdf5File file = Hdf5File.open(input)) {
            if (spark.sparkContext().isLocal()) {
                throw new IllegalStateException("This check is for executors in other processes");
            }
            for (Link link : file.links()) {
                String name = link.name();
                Dataset<Row> table = spark.read()
                        .format("h5slab")
                        .option("dataset", name)
                        .option("partitionRows", 500)
                        .load(input.toString());
                table.select("*", "_row")
                        .write()
                        .parquet(dir.resolve(name + ".parquet").toString());
                table.write()
                        .format("h5slab")
                        .option("dataset", name)
                        .option("compression", "gzip")
                        .option("fixedText", 8)
                        .mode("append")
                        .save(dir.resolve(name + ".parts").toString());
            }
        }
    }
}
