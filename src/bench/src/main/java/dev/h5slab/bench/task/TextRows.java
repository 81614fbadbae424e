package dev.h5slab.bench.task;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.h5slab.Hdf5File;
import dev.h5slab.bench.job.Peer;
import dev.h5slab.bench.job.Task;
import dev.h5slab.bench.job.Trial;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.table.Table;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.zip.CRC32;

/** Writes a list of records that have a string of any length as a new file, or reads it back. */
public record TextRows(Path file, int count, boolean writing) implements Task {
    private record Row(long id, double value, String note) {}

    /** h5py_peer.py makes the same. */
    private List<Row> rows() {
        return IntStream.range(0, count)
                .mapToObj(i -> new Row(i, i / 4.0, "order " + i + " é".repeat(i % 8)))
                .toList();
    }

    private static void write(Path path, FileOptions options, List<Row> rows) {
        try (var file = Hdf5File.overwrite(path, options)) {
            Table.write(file, DATASET, Row.class, rows);
        }
    }

    private List<Row> read(FileOptions options) {
        try (var open = Hdf5File.open(file, options)) {
            return Table.open(open.dataset(DATASET), Row.class).toList();
        }
    }

    private static String digest(List<Row> rows) {
        var crc = new CRC32();
        rows.forEach(row -> crc.update((row.id() + " " + (long) (4 * row.value()) + " " + row.note()).getBytes(UTF_8)));
        return rows.size() + ":" + crc.getValue();
    }

    @Override
    public void provide(InputFiles inputs) throws IOException {
        if (!writing) {
            inputs.make(file, partial -> write(partial, FileOptions.defaults(), rows()));
        }
    }

    @Override
    public Trial h5slab(FileOptions options, Arena arena) {
        if (!writing) {
            return Trial.returning(() -> read(options), TextRows::digest);
        }
        List<Row> rows = rows();
        return new Trial(() -> write(file, options, rows), () -> digest(read(options)));
    }

    @Override
    public List<String> python(Peer peer, PythonArguments arguments) {
        return List.of(writing ? "text_write" : "text_read", "file=" + file, "count=" + count);
    }
}
