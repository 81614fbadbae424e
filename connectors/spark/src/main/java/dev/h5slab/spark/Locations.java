package dev.h5slab.spark;

import dev.h5slab.Hdf5File;
import dev.h5slab.storage.FileOptions;
import java.io.File;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.FileSystem;
import org.apache.hadoop.fs.GlobExpander;
import org.apache.hadoop.fs.GlobFilter;
import org.apache.hadoop.fs.Path;

/** Finds and opens files on Hadoop's file systems. */
final class Locations {
    /** Orders paths by name, folder by folder. */
    static final Comparator<Path> BY_NAME = Comparator.comparing(Locations::names, Arrays::compare);

    private Locations() {}

    /** Opens a file. A local one is opened by its path, so that it can be mapped and is locked. */
    static Hdf5File open(Path file, Configuration hadoop, FileOptions options) throws IOException {
        FileSystem system = file.getFileSystem(hadoop);
        // This throws the FileNotFoundException by which Spark knows a missing file.
        FileStatus status = system.getFileStatus(file);
        return isLocal(file)
                ? Hdf5File.open(local(file), options)
                : Hdf5File.open(new HadoopSource(system, file, status), options);
    }

    static boolean isLocal(Path qualified) {
        return "file".equalsIgnoreCase(qualified.toUri().getScheme());
    }

    /** Hadoop leaves letters beyond ASCII unescaped, which {@code Path.of} refuses. A File reads drive letters too. */
    static java.nio.file.Path local(Path qualified) {
        return new File(qualified.toUri().getPath()).toPath();
    }

    /** Returns a local file's plain path, and any other's URL. */
    static String name(Path qualified) {
        return isLocal(qualified) ? local(qualified).toString() : qualified.toString();
    }

    /** Returns the path below a folder. Hadoop alone would take a name with a colon for a URL. */
    static Path child(Path folder, String name) {
        return new Path(folder, new Path(null, null, name));
    }

    /** Tells whether Spark's file sources pass over a name, as they do those of unfinished writes. */
    static boolean isHidden(String name) {
        return name.startsWith(".") || (name.startsWith("_") && !name.contains("="));
    }

    static Optional<FileStatus> find(FileSystem system, Path path) throws IOException {
        try {
            return Optional.of(system.getFileStatus(path));
        } catch (FileNotFoundException _) {
            return Optional.empty();
        }
    }

    /** Returns the files in and below a folder that are not hidden, by name. */
    static List<Path> within(FileSystem system, Path folder) throws IOException {
        var files = new ArrayList<Path>();
        for (FileStatus entry : entries(system, folder)) {
            files.addAll(entry.isDirectory() ? within(system, entry.getPath()) : List.of(entry.getPath()));
        }
        return files;
    }

    /**
     * Returns what a path or a glob in Hadoop's syntax names. {@code FileSystem.globStatus} would fail on a name with a
     * colon, as in a time of day, and would not find one that exists with brackets in it.
     */
    static List<FileStatus> match(String location, Configuration hadoop) throws IOException {
        var given = new Path(location);
        FileSystem system = given.getFileSystem(hadoop);
        Path path = system.makeQualified(given);
        Optional<FileStatus> itself = find(system, path);
        if (itself.isPresent()) {
            return List.of(itself.get());
        }
        var matches = new ArrayList<FileStatus>();
        for (String pattern : GlobExpander.expand(path.toUri().getPath())) {
            glob(system, new Path(path, Path.SEPARATOR), List.of(names(pattern)), matches);
        }
        if (matches.isEmpty()) {
            throw new IllegalArgumentException("No file matches " + location);
        }
        return matches;
    }

    private static void glob(FileSystem system, Path start, List<String> parts, List<FileStatus> matches)
            throws IOException {
        if (parts.isEmpty()) {
            find(system, start).ifPresent(matches::add);
            return;
        }
        String part = parts.getFirst();
        List<String> rest = parts.subList(1, parts.size());
        if (part.chars().noneMatch(c -> "*?[{\\".indexOf(c) >= 0) || system.exists(child(start, part))) {
            glob(system, child(start, part), rest, matches);
        } else if (find(system, start).filter(FileStatus::isDirectory).isPresent()) {
            var filter = new GlobFilter(part);
            for (FileStatus entry : entries(system, start)) {
                boolean fits = filter.accept(entry.getPath());
                if (fits && rest.isEmpty()) {
                    matches.add(entry);
                } else if (fits && entry.isDirectory()) {
                    glob(system, entry.getPath(), rest, matches);
                }
            }
        }
    }

    private static List<FileStatus> entries(FileSystem system, Path folder) throws IOException {
        return Arrays.stream(system.listStatus(folder))
                .filter(entry -> !isHidden(entry.getPath().getName()))
                .sorted(Comparator.comparing(entry -> entry.getPath().getName()))
                .toList();
    }

    private static String[] names(Path path) {
        return names(path.toUri().getPath());
    }

    private static String[] names(String path) {
        return Arrays.stream(path.split(Path.SEPARATOR, -1))
                .filter(name -> !name.isEmpty())
                .toArray(String[]::new);
    }
}
