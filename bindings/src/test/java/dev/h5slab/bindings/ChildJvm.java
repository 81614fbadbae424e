package dev.h5slab.bindings;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs {@link LoadAndReport} in a JVM of its own, whose home and temporary folder are inside a test's folder. */
final class ChildJvm {
    private final Path folder;
    private final ProcessBuilder builder = new ProcessBuilder().redirectErrorStream(true);
    private final List<String> options = new ArrayList<>();
    private List<String> launch = List.of("--enable-native-access=ALL-UNNAMED", "-cp", classPath());

    ChildJvm(Path folder) throws IOException {
        this.folder = folder;
        builder.environment()
                .keySet()
                .removeAll(List.of("H5SLAB_LIBRARY", "XDG_CACHE_HOME", "CONDA_PREFIX", "JAVA_TOOL_OPTIONS"));
        options.add("-XX:TieredStopAtLevel=1");
        options.add("-Duser.home=" + Files.createDirectories(folder.resolve("home")));
        options.add("-Djava.io.tmpdir=" + Files.createDirectories(folder.resolve("tmp")));
    }

    /** This JVM's class path, less any natives jar that the suite is running on. */
    static String classPath() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .filter(entry -> !entry.contains("h5slab-natives-"))
                .collect(Collectors.joining(File.pathSeparator));
    }

    ChildJvm option(String option) {
        options.add(option);
        return this;
    }

    ChildJvm variables(Map<String, Object> variables) {
        variables.forEach((name, value) -> builder.environment().put(name, value.toString()));
        return this;
    }

    /** Replaces the options that say where the classes are and who has native access. */
    ChildJvm launchedWith(String... launch) {
        this.launch = List.of(launch);
        return this;
    }

    /** Returns the lines that the program printed, on both streams. */
    List<String> run(String... arguments) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(options);
        command.addAll(launch);
        command.add(LoadAndReport.class.getName());
        command.addAll(List.of(arguments));
        Path output = Files.createTempFile(folder, "output", ".txt");
        Process process =
                builder.command(command).redirectOutput(output.toFile()).start();
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES)).as("ends in time").isTrue();
        } finally {
            process.destroyForcibly();
        }
        List<String> lines = Files.readAllLines(output);
        assertThat(process.exitValue()).as("exit code after %s", lines).isZero();
        return lines;
    }
}
