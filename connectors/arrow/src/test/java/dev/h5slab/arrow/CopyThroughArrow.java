package dev.h5slab.arrow;

import dev.h5slab.Hdf5File;
import dev.h5slab.storage.Link;
import dev.h5slab.storage.Storage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.ArrowStreamReader;
import org.apache.arrow.vector.ipc.ArrowStreamWriter;

/** The Java half of {@code compare.py}: exports each table as an Arrow stream, and appends that to a new file. */
final class CopyThroughArrow {
    private CopyThroughArrow() {}

    public static void main(String[] args) throws IOException {
        Path dir = Path.of(args[0]);
        try (var allocator = new RootAllocator();
                Hdf5File input = Hdf5File.open(dir.resolve("input.h5"));
                Hdf5File output = Hdf5File.create(dir.resolve("arrow.h5"))) {
            for (Link link : input.links()) {
                Path stream = dir.resolve(link.name() + ".arrows");
                try (ArrowReader reader = ArrowSource.of(input.node(link.name()))
                                .withBatchRows(333)
                                .open(allocator);
                        var writer = new ArrowStreamWriter(
                                reader.getVectorSchemaRoot(), null, Files.newOutputStream(stream))) {
                    while (reader.loadNextBatch()) {
                        writer.writeBatch();
                    }
                }
                try (var reader = new ArrowStreamReader(Files.newInputStream(stream), allocator)) {
                    ArrowSink.create(
                                    output,
                                    link.name(),
                                    reader,
                                    Storage.chunked(100).deflate(1),
                                    ColumnOptions.defaults().withNulls())
                            .append(reader);
                }
            }
        }
    }
}
