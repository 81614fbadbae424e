package dev.h5slab.examples.cli;

import dev.h5slab.Hdf5File;
import dev.h5slab.storage.FileOptions;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
        name = "diff",
        description = "Compare two files' structure, types, attributes and values, however they are stored.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class DiffCommand implements Callable<Integer> {
    /** Data of variable length is read a little at a time, and its chunk should be decoded only once for that. */
    private static final FileOptions OPTIONS = FileOptions.defaults().withChunkCache(128 << 20);

    @ParentCommand
    Main main;

    @Spec
    CommandSpec spec;

    @Mixin
    Opening opening;

    @Parameters(index = "0", paramLabel = "A", description = "An HDF5 file, or its http(s) URL.")
    String first;

    @Parameters(index = "1", paramLabel = "B", description = "Another.")
    String second;

    @Option(
            names = "--path",
            paramLabel = "P",
            description = "Compare only the object at this path, and what is below it.")
    String path = "/";

    private BigDecimal tolerance = BigDecimal.ZERO;

    @Option(names = "--tolerance", paramLabel = "T", description = "Let numbers differ by up to T.")
    void tolerance(String text) {
        if (!text.strip().matches("\\+?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,4})?")) {
            throw new ParameterException(
                    spec.commandLine(), "--tolerance '" + text + "' is not a number from 0 up, such as 0.5 or 1e-6");
        }
        tolerance = new BigDecimal(text.strip());
    }

    @Override
    public Integer call() throws IOException {
        try (Hdf5File a = opening.open(first, OPTIONS);
                Hdf5File b = opening.open(second, OPTIONS)) {
            var diff = new TreeDiff(main.output(), tolerance);
            diff.compare(a, b, Scope.normal(path));
            return diff.differs() ? Main.DIFFERENT : diff.isComplete() ? ExitCode.OK : Main.INCOMPLETE;
        }
    }
}
