package dev.h5slab.spark;

import dev.h5slab.Hdf5File;
import dev.h5slab.arrow.ArrowSink;
import dev.h5slab.arrow.ArrowSource;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.UUID;
import java.util.regex.Pattern;
import org.apache.commons.io.FileUtils;
import org.apache.spark.sql.connector.write.BatchWrite;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import org.apache.spark.sql.connector.write.PhysicalWriteInfo;
import org.apache.spark.sql.connector.write.Write;
import org.apache.spark.sql.connector.write.WriterCommitMessage;
import org.apache.spark.sql.types.StructType;

/**
 * One job's write to a folder. Tasks write into a hidden folder within it, and the driver renames the file of one
 * attempt of each task into place once all have succeeded.
 */
final class FolderWrite implements Write, BatchWrite {
    private static final Pattern PART = Pattern.compile("part-\\d+-[0-9a-f-]{36}\\.h5");

    private record Move(Path from, Path to) {}

    private final Options options;
    private final StructType schema;
    private final boolean replace;
    private final String job = UUID.randomUUID().toString();
    private final Path folder;
    private final Path staging;

    /** Set while the staging folder holds the only copy of replaced files. */
    private boolean holdsOldFiles;

    FolderWrite(Options options, StructType schema, boolean replace) {
        if (options.paths().size() > 1) {
            throw new IllegalArgumentException("A write goes to one folder, not to " + options.paths());
        }
        this.options = options;
        this.schema = schema;
        this.replace = replace;
        this.folder = Locations.local(options.paths().getFirst());
        this.staging = folder.resolve("_temporary-" + job);
    }

    @Override
    public BatchWrite toBatch() {
        return this;
    }

    @Override
    public DataWriterFactory createBatchWriterFactory(PhysicalWriteInfo info) {
        StructType written = schemaAsRead();
        try {
            List<Path> present = present();
            if (!replace && !present.isEmpty()) {
                checkAgrees(present.getFirst(), written);
            }
            Files.createDirectories(staging);
        } catch (IOException failure) {
            throw new UncheckedIOException("Cannot write to " + folder + ": " + failure, failure);
        }
        return new PartWriter.Factory(options, schema, staging.toString());
    }

    /** Makes the table in memory, so that what HDF5 cannot store is refused before any task starts. */
    private StructType schemaAsRead() {
        try (Hdf5File trial = Hdf5File.createInMemory()) {
            ArrowSink.create(trial, options.dataset(), SparkTypes.toArrow(schema), options.storage(1));
            return SparkTypes.of(
                    ArrowSource.of(trial.node(options.dataset())).schema().getFields());
        }
    }

    private void checkAgrees(Path file, StructType written) {
        StructType stored =
                Survey.open(file, options, table -> SparkTypes.of(table.schema().getFields()));
        if (!Survey.agree(stored, written)) {
            throw new IllegalArgumentException("Cannot append " + written.catalogString() + " beside " + file
                    + ", which has " + stored.catalogString());
        }
    }

    /** Returns the files that a read of the folder would find. Overwriting deletes none that it did not write. */
    private List<Path> present() throws IOException {
        if (!Files.exists(folder)) {
            return List.of();
        }
        if (!Files.isDirectory(folder)) {
            throw new IllegalArgumentException(folder + " is a file, but a write makes a folder of files");
        }
        List<Path> files = Locations.within(folder);
        for (Path file : files) {
            if (replace && !PART.matcher(folder.relativize(file).toString()).matches()) {
                throw new IllegalArgumentException(
                        "Cannot overwrite " + folder + ": it holds " + file + ", which this format did not write");
            }
        }
        return files;
    }

    @Override
    public void commit(WriterCommitMessage[] messages) {
        try {
            var moves = new ArrayList<Move>();
            Path marker = folder.resolve("_SUCCESS");
            if (Files.exists(marker)) {
                moves.add(new Move(marker, staging.resolve("_SUCCESS-before")));
            }
            for (Path old : replace ? present() : List.<Path>of()) {
                moves.add(new Move(old, staging.resolve(old.getFileName())));
            }
            for (WriterCommitMessage message : messages) {
                if (message instanceof PartWriter.Written(int partition, String file)) {
                    String name = String.format(Locale.ROOT, "part-%05d-%s.h5", partition, job);
                    moves.add(new Move(Path.of(file), folder.resolve(name)));
                }
            }
            moves.add(new Move(Files.createFile(staging.resolve("_SUCCESS")), marker));
            moveAllOrNone(moves);
        } catch (IOException failure) {
            throw new UncheckedIOException("Cannot commit the write to " + folder + ": " + failure, failure);
        }
        removeStaging();
    }

    private void moveAllOrNone(List<Move> moves) throws IOException {
        var done = new ArrayList<Move>();
        holdsOldFiles = true;
        try {
            for (Move move : moves) {
                Files.move(move.from(), move.to(), StandardCopyOption.ATOMIC_MOVE);
                done.add(move);
            }
        } catch (IOException failure) {
            for (Move move : done.reversed()) {
                Files.move(move.to(), move.from(), StandardCopyOption.ATOMIC_MOVE);
            }
            holdsOldFiles = false;
            throw failure;
        }
        holdsOldFiles = false;
    }

    @Override
    public void abort(WriterCommitMessage[] messages) {
        if (!holdsOldFiles) {
            removeStaging();
        }
    }

    /** A straggling attempt may still hold a file there. What is left is hidden from readers, and fails no job. */
    private void removeStaging() {
        FileUtils.deleteQuietly(staging.toFile());
    }
}
