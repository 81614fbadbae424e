package dev.h5slab.bench;

import dev.h5slab.Hdf5File;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.storage.TransferOptions;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;

/**
 * Times each of the {@link Operations} at its usual count and at ten times that: OperationGrowth FOLDER SCALE [WORD].
 * It prints a line for each whose name has the word: the name, the larger count, the growth and the larger time.
 */
final class OperationGrowth {
    private OperationGrowth() {}

    public static void main(String[] arguments) throws IOException {
        Locale.setDefault(Locale.ROOT);
        Path file = Path.of(arguments[0], "operations.h5");
        for (Operations.Operation operation : Operations.all()) {
            if (arguments.length > 2 && !operation.name().contains(arguments[2])) {
                continue;
            }
            int count = Math.max(2, (int) (operation.usualCount() * Double.parseDouble(arguments[1])));
            // The larger count runs first too, so that the JIT compiler favours neither.
            double large = millis(operation, file, 10 * count);
            double small = millis(operation, file, count);
            small = Math.min(small, millis(operation, file, count));
            large = large > 2000 ? large : Math.min(large, millis(operation, file, 10 * count));
            System.out.printf("%s\t%,d\t%f\t%.0f%n", operation.name(), 10 * count, large / small, large);
        }
    }

    /** Returns the calling thread's CPU time, which other processes and the collector's threads leave alone. */
    private static double millis(Operations.Operation operation, Path path, int count) throws IOException {
        Files.deleteIfExists(path);
        var threads = ManagementFactory.getThreadMXBean();
        try (var file = Hdf5File.create(
                path,
                FileOptions.defaults().withTransfer(TransferOptions.defaults().withParallelism(1)))) {
            Runnable timed = operation.setup().prepare(file, count);
            long start = threads.getCurrentThreadCpuTime();
            timed.run();
            return (threads.getCurrentThreadCpuTime() - start) / 1e6;
        }
    }
}
