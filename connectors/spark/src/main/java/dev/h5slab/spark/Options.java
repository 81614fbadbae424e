package dev.h5slab.spark;

import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.storage.Filter;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.TransferOptions;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.apache.spark.sql.util.CaseInsensitiveStringMap;

/**
 * What a user asked of a read or a write. A count of 0 leaves the choice to the connector.
 *
 * @param columns the columns to infer a schema from, or none for all
 */
record Options(
        List<String> paths,
        String dataset,
        List<String> columns,
        int batchRows,
        int partitionRows,
        int chunkRows,
        String compression)
        implements Serializable {
    static Options of(CaseInsensitiveStringMap map) {
        String dataset = map.get("dataset");
        if (dataset == null) {
            throw new IllegalArgumentException(
                    "Name the dataset or group within each file, as in option(\"dataset\", \"/T/CON\")");
        }
        String columns = map.get("columns");
        return new Options(
                paths(map),
                dataset,
                columns == null
                        ? List.of()
                        : Stream.of(columns.split(",", -1)).map(String::strip).toList(),
                count(map, "batchRows"),
                count(map, "partitionRows"),
                count(map, "chunkRows"),
                map.getOrDefault("compression", "none").toLowerCase(Locale.ROOT));
    }

    private static List<String> paths(CaseInsensitiveStringMap map) {
        var paths = new ArrayList<String>();
        if (map.containsKey("path")) {
            paths.add(map.get("path"));
        }
        try {
            paths.addAll(List.of(new ObjectMapper().readValue(map.getOrDefault("paths", "[]"), String[].class)));
        } catch (JsonProcessingException malformed) {
            throw new IllegalArgumentException("The option paths must be a JSON array of strings", malformed);
        }
        if (paths.isEmpty() || paths.contains("")) {
            throw new IllegalArgumentException("Give load or save a path");
        }
        return List.copyOf(paths);
    }

    private static int count(CaseInsensitiveStringMap map, String name) {
        String text = map.get(name);
        if (text != null && !text.matches("[1-9]\\d{0,8}")) {
            throw new IllegalArgumentException("The option " + name + " must be from 1 to 999999999, not " + text);
        }
        return text == null ? 0 : Integer.parseInt(text);
    }

    /** Returns the storage of a written table, with chunks of so many rows. */
    Storage storage(int rows) {
        Storage chunked = Storage.chunked(rows);
        return switch (compression) {
            case "none" -> chunked;
            case "gzip" -> chunked.shuffle().deflate(4);
            case "lzf" -> chunked.shuffle().filter(Filter.lzf());
            case "zstd" -> chunked.shuffle().filter(Filter.zstd(3));
            default ->
                throw new IllegalArgumentException(
                        "The option compression must be none, gzip, lzf or zstd, not " + compression);
        };
    }

    /** Returns how a task opens a file. Spark runs a task on each core, so a task takes no further threads. */
    static FileOptions forTask() {
        return FileOptions.defaults().withTransfer(TransferOptions.defaults().withParallelism(1));
    }
}
