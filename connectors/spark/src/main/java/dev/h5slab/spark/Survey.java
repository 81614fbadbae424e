package dev.h5slab.spark;

import dev.h5slab.Hdf5File;
import dev.h5slab.arrow.ArrowSource;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.Schema;
import org.apache.spark.sql.types.StructType;

/** What the driver learns by opening each file once: the schema that they share, and how long each is. */
record Survey(Options options, StructType schema, List<Source> sources) {
    /** The table in one file. */
    record Source(Path file, long rows, long chunkRows, long rowBytes) {
        static Source of(Path file, ArrowSource table) {
            return new Source(file, table.rowCount(), table.chunkRows(), Math.max(1, table.rowBytes()));
        }
    }

    /** Takes the schema from the files, which must agree on it but for the order of columns. */
    static Survey infer(Options options) {
        var sources = new ArrayList<Source>();
        StructType first = null;
        for (Path file : Locations.files(options.paths())) {
            StructType schema = open(file, options, table -> {
                ArrowSource chosen = options.columns().isEmpty()
                        ? table
                        : table.withColumns(options.columns().toArray(String[]::new));
                sources.add(Source.of(file, chosen));
                return SparkTypes.of(chosen.schema().getFields());
            });
            if (first == null) {
                first = schema;
            } else if (!agree(first, schema)) {
                throw new IllegalArgumentException("The files disagree on the schema of " + options.dataset() + ": "
                        + sources.getFirst().file() + " has " + first.catalogString() + ", but " + file + " has "
                        + schema.catalogString()
                        + ". Give a schema that both convert to, or choose columns that they share");
            }
        }
        if (first == null) {
            throw new IllegalArgumentException("There are no files in " + options.paths() + " to take a schema from");
        }
        return new Survey(options, first, sources);
    }

    /** Checks that every file converts to the user's schema. */
    static Survey given(Options options, StructType schema) {
        Schema arrow = SparkTypes.toArrow(schema);
        List<Source> sources = Locations.files(options.paths()).stream()
                .map(file -> open(file, options, table -> {
                    ArrowSource converted = table.withSchema(arrow);
                    converted.schema();
                    return Source.of(file, converted);
                }))
                .toList();
        return new Survey(options, schema, sources);
    }

    static boolean agree(StructType one, StructType other) {
        return Set.of(one.fields()).equals(Set.of(other.fields()));
    }

    static <T> T open(Path file, Options options, Function<ArrowSource, T> question) {
        try (Hdf5File open = Hdf5File.open(file)) {
            return question.apply(ArrowSource.of(open.node(options.dataset())));
        } catch (IllegalArgumentException unfit) {
            throw new IllegalArgumentException("In " + file + ": " + unfit.getMessage(), unfit);
        }
    }

    long rows() {
        return sources.stream().mapToLong(Source::rows).reduce(0, Math::addExact);
    }
}
