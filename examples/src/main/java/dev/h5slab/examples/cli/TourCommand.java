package dev.h5slab.examples.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;

@Command(
        name = "tour",
        description = "Write DIR/tour.h5, read it back and verify it, showing each step's route. Draw DIR/frame.png.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class TourCommand implements Callable<Integer> {
    @ParentCommand
    Main main;

    @Parameters(paramLabel = "DIR", description = "The folder, made if it is missing. An earlier tour is replaced.")
    Path folder;

    @Override
    public Integer call() throws IOException {
        if (!Files.isDirectory(folder)) {
            Files.createDirectories(folder);
        }
        Tour.run(folder, main.output());
        return ExitCode.OK;
    }
}
