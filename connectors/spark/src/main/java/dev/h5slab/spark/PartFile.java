package dev.h5slab.spark;

import static java.util.Objects.requireNonNull;

import dev.h5slab.Hdf5File;
import dev.h5slab.arrow.ArrowSink;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/** A local file that one task appends to. Closing it removes it, unless it has been moved away. */
final class PartFile implements Closeable {
    private static final int CHUNK_BYTES = 1 << 20;

    private final Options options;
    private final Path path;
    private final int chunkRows;
    private @Nullable Hdf5File file;
    private @Nullable ArrowSink sink;

    PartFile(Options options, StructType schema, Path folder, BufferAllocator allocator) {
        this.options = options;
        this.path = folder.resolve("." + UUID.randomUUID() + ".h5");
        this.chunkRows =
                options.chunkRows() > 0 ? options.chunkRows() : Math.max(1, CHUNK_BYTES / schema.defaultSize());
    }

    int rowsToFillChunk() {
        return chunkRows;
    }

    void append(VectorSchemaRoot batch) throws IOException {
        if (sink == null) {
            // A small part gets a small chunk, since an unfiltered chunk is stored whole.
            int rows = options.chunkRows() > 0 || batch.getRowCount() == 0 ? chunkRows : batch.getRowCount();
            file = Hdf5File.create(path, Options.forTask());
            sink = ArrowSink.create(file, options.dataset(), batch.getSchema(), options.storage(rows));
        }
        sink.append(batch);
    }

    /** Closes the file, which has had a batch, and returns its path. */
    Path finish() {
        requireNonNull(file).sync();
        file.close();
        return path;
    }

    @Override
    public void close() throws IOException {
        try (Hdf5File _ = file) {
            Files.deleteIfExists(path);
        }
    }
}
