package dev.h5slab.spark;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.DirectoryStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the files that paths, folders and globs name. */
final class Locations {
    /** A scheme has two letters or more, which tells it from a Windows drive. */
    private static final Pattern URL = Pattern.compile("([a-zA-Z][a-zA-Z0-9+.-]+):(?://([^/]*)|(?=/))(.*)");

    private static final Pattern WILDCARD = Pattern.compile("[*?\\[{]");

    private Locations() {}

    /** Returns the absolute path that a location names. As in Hadoop, a {@code file:} URL is not percent-decoded. */
    static Path local(String location) {
        Matcher url = URL.matcher(location);
        if (!url.matches()) {
            return Path.of(location).toAbsolutePath();
        }
        String host = url.group(2);
        if (!url.group(1).equalsIgnoreCase("file") || (host != null && !host.isEmpty())) {
            throw new IllegalArgumentException("libhdf5 cannot open " + location
                    + ": it needs a file system that the driver and every executor have mounted at the same path."
                    + " Mount the store, or copy the files to such a file system");
        }
        return Path.of(url.group(3)).toAbsolutePath();
    }

    /** Returns the files of all locations, each once, in the locations' order and by name within each. */
    static List<Path> files(List<String> locations) {
        var files = new LinkedHashSet<Path>();
        try {
            for (String location : locations) {
                Path path = local(location);
                List<Path> matches = Files.exists(path) ? List.of(path) : glob(path);
                if (matches.isEmpty()) {
                    throw new IllegalArgumentException("No file matches " + location);
                }
                for (Path match : matches) {
                    files.addAll(within(match));
                }
            }
        } catch (IOException failure) {
            throw new UncheckedIOException("Cannot list " + locations + ": " + failure, failure);
        }
        return List.copyOf(files);
    }

    /** Returns a file itself, or the files in and below a folder. */
    static List<Path> within(Path path) throws IOException {
        if (!Files.isDirectory(path)) {
            return List.of(path);
        }
        var files = new ArrayList<Path>();
        for (Path entry : entries(path, "*")) {
            files.addAll(within(entry));
        }
        return files;
    }

    private static List<Path> glob(Path pattern) throws IOException {
        List<Path> matches = List.of(requireNonNull(pattern.getRoot()));
        for (Path part : pattern) {
            var next = new ArrayList<Path>();
            for (Path folder : matches) {
                if (Files.exists(folder.resolve(part))) {
                    next.add(folder.resolve(part));
                } else if (WILDCARD.matcher(part.toString()).find() && Files.isDirectory(folder)) {
                    next.addAll(entries(folder, part.toString()));
                }
            }
            matches = next;
        }
        return matches;
    }

    /** Leaves out the names that Spark's own formats treat as hidden, which unfinished writes use. */
    private static List<Path> entries(Path folder, String glob) throws IOException {
        var entries = new ArrayList<Path>();
        try (DirectoryStream<Path> listing = Files.newDirectoryStream(folder, glob)) {
            for (Path entry : listing) {
                String name = entry.getFileName().toString();
                if (!name.startsWith("_") && !name.startsWith(".")) {
                    entries.add(entry);
                }
            }
        }
        entries.sort(null);
        return entries;
    }
}
