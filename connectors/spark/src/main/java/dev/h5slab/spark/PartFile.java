package dev.h5slab.spark;

import static java.util.Objects.requireNonNull;

import dev.h5slab.Hdf5File;
import dev.h5slab.arrow.ArrowSink;
import dev.h5slab.arrow.ArrowSource;
import java.io.Closeable;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.spark.sql.types.StructType;
import org.jspecify.annotations.Nullable;

/**
 * A local file that one task appends to. A batch that its layout cannot hold has the earlier rows copied to a file with
 * a wider one. Closing it removes it, unless it has been moved away.
 */
final class PartFile implements Closeable {
    private static final int CHUNK_BYTES = 1 << 20;

    /** A wide table with few nulls would otherwise be copied once for each column. */
    private static final int MAX_COPIES_FOR_NULLS = 3;

    private record Draft(Path path, Hdf5File file) implements Closeable {
        @Override
        public void close() throws IOException {
            try {
                file.close();
            } finally {
                Files.deleteIfExists(path);
            }
        }
    }

    private final Options options;
    private final Path folder;
    private final BufferAllocator allocator;
    private final long rowBytes;
    private PartLayout layout;
    private int chunkRows;
    private long rows;
    private int copiesForNulls;
    private @Nullable Draft draft;
    private @Nullable ArrowSink sink;

    PartFile(Options options, StructType schema, Path folder, BufferAllocator allocator) {
        this.options = options;
        this.folder = folder;
        this.allocator = allocator;
        this.rowBytes = schema.defaultSize();
        this.layout = PartLayout.of(options, SparkTypes.toArrow(schema));
        this.chunkRows = fullChunkRows();
    }

    private int fullChunkRows() {
        return options.chunkRows() > 0
                ? options.chunkRows()
                : (int) Math.max(1, CHUNK_BYTES / Math.max(rowBytes, layout.textBytes()));
    }

    int rowsToFillChunk() {
        return (int) (chunkRows - rows % chunkRows);
    }

    void append(VectorSchemaRoot batch) throws IOException {
        PartLayout wider = layout.holding(batch);
        if (sink == null || !wider.equals(layout)) {
            boolean forNulls = sink != null && !wider.nullable().equals(layout.nullable());
            layout = forNulls && ++copiesForNulls == MAX_COPIES_FOR_NULLS ? wider.withAllNulls() : wider;
            sink = start(batch);
        }
        sink.append(batch);
        rows += batch.getRowCount();
    }

    private ArrowSink start(VectorSchemaRoot batch) throws IOException {
        // A small part gets a small chunk, since an unfiltered chunk is stored whole.
        long known = rows + batch.getRowCount();
        chunkRows = options.chunkRows() > 0 || known == 0 ? fullChunkRows() : (int) Math.min(known, fullChunkRows());
        try (Draft old = draft) {
            Path path = folder.resolve("." + UUID.randomUUID() + ".h5");
            draft = new Draft(path, Hdf5File.create(path, Options.forTask()));
            ArrowSink wider = layout.create(draft.file(), chunkRows);
            if (old != null) {
                try (ArrowReader earlier = ArrowSource.of(options.table(old.file()))
                        .withBatchRows(chunkRows)
                        .open(allocator)) {
                    wider.append(earlier);
                }
            }
            return wider;
        }
    }

    /** Closes the file, which has had a batch, and returns its path. */
    Path finish() {
        requireNonNull(draft).file().sync();
        draft.file().close();
        return draft.path();
    }

    @Override
    public void close() throws IOException {
        if (draft != null) {
            draft.close();
        }
    }
}
