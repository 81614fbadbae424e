package dev.h5slab.spark;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.LocalFileSystem;
import org.apache.hadoop.fs.Path;
import org.slf4j.LoggerFactory;

/**
 * A job's hidden folder within the folder that it writes to. Files are named by their path from there, which is the
 * same before and after the commit.
 */
final class Staging implements AutoCloseable {
    private static final String MARKER = "_SUCCESS";

    private record Move(Path from, Path to) {}

    private final FileSystem system;
    private final Path folder;
    private final Path hidden;
    private final boolean existed;
    private boolean committed;

    /** Set while the hidden folder holds the only copy of replaced files. */
    private boolean holdsOldFiles;

    Staging(FileSystem system, Path folder) throws IOException {
        // Local files get no checksum files beside them, which other programs would not keep up to date.
        this.system = system instanceof LocalFileSystem local ? local.getRaw() : system;
        this.folder = folder;
        this.hidden = new Path(folder, "_temporary-" + UUID.randomUUID());
        this.existed = system.exists(folder);
    }

    /** Returns where the job writes. */
    Path output() {
        return new Path(hidden, "new");
    }

    /** Returns the files that a read of the folder would find. */
    List<String> present() throws IOException {
        return files(folder);
    }

    /** Returns the files that the job wrote. */
    List<String> written() throws IOException {
        return files(output());
    }

    private List<String> files(Path top) throws IOException {
        return !system.exists(top)
                ? List.of()
                : Locations.within(system, top).stream()
                        .map(file -> top.toUri().relativize(file.toUri()).getPath())
                        .toList();
    }

    /** Puts the written files in place of some old ones. The marker of success is absent meanwhile. */
    void commit(List<String> old) throws IOException {
        var moves = new ArrayList<Move>();
        var marker = new Path(folder, MARKER);
        if (system.exists(marker)) {
            moves.add(new Move(marker, new Path(hidden, "old/" + MARKER)));
        }
        for (String file : old) {
            moves.add(new Move(Locations.child(folder, file), Locations.child(hidden, "old/" + file)));
        }
        for (String file : written()) {
            // Spark counts a task's files. The first goes without its number, and the rest sort after it.
            String name = file.replaceFirst("[-.]c000\\.h5$", ".h5").replaceFirst("[-.](c\\d+\\.h5)$", "_$1");
            moves.add(new Move(Locations.child(output(), file), Locations.child(folder, name)));
        }
        if (system.exists(new Path(output(), MARKER))) {
            moves.add(new Move(new Path(output(), MARKER), marker));
        }
        moveAllOrNone(moves);
        committed = true;
        for (String file : old) {
            removeEmpty(Locations.child(folder, file).getParent());
        }
    }

    private void moveAllOrNone(List<Move> moves) throws IOException {
        var done = new ArrayList<Move>();
        holdsOldFiles = true;
        try {
            for (Move move : moves) {
                rename(move.from(), move.to());
                done.add(move);
            }
        } catch (IOException failure) {
            for (Move move : done.reversed()) {
                rename(move.to(), move.from());
            }
            holdsOldFiles = false;
            throw failure;
        }
        holdsOldFiles = false;
    }

    private void rename(Path from, Path to) throws IOException {
        // Another job that appends may have put its marker there since.
        if (!system.mkdirs(to.getParent())
                || !(system.rename(from, to) || (to.getName().equals(MARKER) && system.exists(to)))) {
            throw new IOException("Cannot rename " + from + " to " + to);
        }
    }

    private void removeEmpty(Path partition) throws IOException {
        if (!partition.equals(folder) && system.exists(partition) && system.listStatus(partition).length == 0) {
            system.delete(partition, false);
            removeEmpty(partition.getParent());
        }
    }

    /** A straggling attempt may still hold a file there. What is left is hidden from readers, and fails no job. */
    @Override
    public void close() {
        try {
            if (!holdsOldFiles) {
                system.delete(hidden, true);
            }
            if (!existed && !committed && system.exists(folder) && system.listStatus(folder).length == 0) {
                system.delete(folder, false);
            }
        } catch (IOException failure) {
            LoggerFactory.getLogger(Staging.class).warn("Cannot remove {}", hidden, failure);
        }
    }
}
