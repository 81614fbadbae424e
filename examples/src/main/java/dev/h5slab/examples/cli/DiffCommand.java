package dev.h5slab.examples.cli;

import dev.h5slab.Hdf5File;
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

    @Option(names = "--tolerance", paramLabel = "T", description = "Let numbers differ by up to T.")
    BigDecimal tolerance = BigDecimal.ZERO;

    @Override
    public Integer call() throws IOException {
        if (tolerance.signum() < 0) {
            throw new ParameterException(spec.commandLine(), "--tolerance cannot be negative");
        }
        try (Hdf5File a = opening.open(first);
                Hdf5File b = opening.open(second)) {
            var diff = new TreeDiff(main.output(), tolerance);
            diff.compare(a, b, Scope.normal(path));
            return diff.differs() ? Main.DIFFERENT : diff.isComplete() ? ExitCode.OK : Main.INCOMPLETE;
        }
    }
}
