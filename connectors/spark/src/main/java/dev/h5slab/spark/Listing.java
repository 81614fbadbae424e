package dev.h5slab.spark;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.spark.SparkThrowable;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.execution.datasources.FileStatusCache;
import org.apache.spark.sql.execution.datasources.FileStatusWithMetadata;
import org.apache.spark.sql.execution.datasources.InMemoryFileIndex;
import org.apache.spark.sql.execution.datasources.PartitionDirectory;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;
import scala.Option;
import scala.collection.immutable.List$;
import scala.collection.immutable.Seq;
import scala.jdk.javaapi.CollectionConverters;

/**
 * The files of a table and their partition values, as Spark's index finds them. Unless {@code recursiveFileLookup} is
 * given, a folder means every file below it, and its subfolders are partitions only where that leaves no file out.
 */
final class Listing {
    private static final String RECURSIVE = "recursiveFileLookup";

    /** A file, with the values that the names of its folders give. */
    record Entry(FileStatus status, InternalRow partition) {}

    /** Lets the indexes of one table share a listing, and spares them asking again about a file that a glob found. */
    private static final class Statuses extends FileStatusCache {
        private final Map<Path, FileStatus[]> files = new HashMap<>();

        @Override
        public Option<FileStatus[]> getLeafFiles(Path path) {
            return Option.apply(files.get(path));
        }

        @Override
        public void putLeafFiles(Path path, FileStatus[] leaves) {
            files.put(path, leaves);
        }

        @Override
        public void invalidateAll() {
            files.clear();
        }
    }

    private final SparkSession spark;
    private final Options options;
    private final Option<StructType> schema;
    private final Statuses statuses = new Statuses();

    /** Each path that was given or matched, with its place among them. */
    private final Map<Path, Integer> roots = new LinkedHashMap<>();

    /** Files that were named outright, though Spark's index passes over such names. */
    private final Map<Path, Entry> hidden = new HashMap<>();

    private InMemoryFileIndex index;

    /** Lists the files. The schema, if there is one, gives the types of partition columns. */
    Listing(SparkSession spark, Options options, Configuration hadoop, @Nullable StructType schema) {
        this.spark = spark;
        this.options = options;
        this.schema = Option.apply(schema);
        for (String location : options.paths()) {
            try {
                Locations.match(location, hadoop).forEach(this::addRoot);
            } catch (IOException failure) {
                throw new UncheckedIOException("Cannot list " + location + ": " + failure, failure);
            }
        }
        index = index(options);
        if (!options.given().containsKey(RECURSIVE) && !partitionsHoldEveryFile()) {
            dropPartitions();
        }
    }

    private void addRoot(FileStatus root) {
        roots.putIfAbsent(root.getPath(), roots.size());
        if (root.isFile()) {
            statuses.putLeafFiles(root.getPath(), new FileStatus[] {root});
            if (Locations.isHidden(root.getPath().getName())) {
                hidden.put(root.getPath(), new Entry(root, InternalRow.empty()));
            }
        }
    }

    private InMemoryFileIndex index(Options chosen) {
        Seq<Path> paths = CollectionConverters.asScala(roots.keySet()).toList();
        return new InMemoryFileIndex(spark, paths, chosen.asScala(), schema, statuses, Option.empty(), Option.empty());
    }

    private boolean partitionsHoldEveryFile() {
        try {
            return files().size()
                    == files(index(options.with(RECURSIVE, "true")), none()).size();
        } catch (RuntimeException failure) {
            if (failure instanceof SparkThrowable error
                    && String.valueOf(error.getCondition()).startsWith("CONFLICTING_")) {
                return false;
            }
            throw failure;
        }
    }

    /** Takes no more columns from the names of folders. */
    void dropPartitions() {
        index = index(options.with(RECURSIVE, "true"));
    }

    InMemoryFileIndex index() {
        return index;
    }

    List<Entry> files() {
        return files(none());
    }

    /** Returns the files whose partition values pass the filters, in the locations' order and by name within each. */
    List<Entry> files(Seq<Expression> partitionFilters) {
        List<Entry> files = files(index, partitionFilters);
        files.sort(Comparator.comparing(
                file -> file.status().getPath(),
                Comparator.comparingInt(this::firstRoot).thenComparing(Locations.BY_NAME)));
        return files;
    }

    private List<Entry> files(InMemoryFileIndex from, Seq<Expression> partitionFilters) {
        var files = new HashMap<Path, Entry>(from.partitionSchema().isEmpty() ? hidden : Map.of());
        for (PartitionDirectory folder : CollectionConverters.asJava(from.listFiles(partitionFilters, none()))) {
            for (FileStatusWithMetadata file : CollectionConverters.asJava(folder.files())) {
                files.put(file.getPath(), new Entry(file.fileStatus(), folder.values()));
            }
        }
        return new ArrayList<>(files.values());
    }

    private int firstRoot(Path file) {
        int first = Integer.MAX_VALUE;
        for (Path path = file; path != null; path = path.getParent()) {
            first = Math.min(first, roots.getOrDefault(path, first));
        }
        return first;
    }

    private static Seq<Expression> none() {
        return List$.MODULE$.empty();
    }
}
