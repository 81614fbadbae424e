package dev.h5slab.examples.cli;

import dev.h5slab.Hdf5File;
import dev.h5slab.storage.FileOptions;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine.Option;

/** The options with which commands open a file to read it. */
final class Opening {
    @Option(
            names = "--allow-folder",
            paramLabel = "DIR",
            description = "Let external links, external storage and virtual sources reach into DIR too. "
                    + "By default they reach only the file's own folder.")
    List<Path> allowedFolders = new ArrayList<>();

    @Option(names = "--swmr", description = "Read a file that a single-writer, multiple-reader program is writing.")
    boolean swmr;

    @Option(names = "--no-lock", description = "Take no lock, for file systems that have none.")
    boolean noLock;

    Hdf5File open(String file) {
        FileOptions options = FileOptions.defaults();
        for (Path folder : allowedFolders) {
            options = options.withAllowedFolder(folder);
        }
        if (swmr) {
            options = options.withSwmr();
        }
        if (noLock) {
            options = options.withoutLocking();
        }
        return Hdf5File.open(Path.of(file), options);
    }
}
