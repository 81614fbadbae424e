package dev.h5slab.reliability;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Runs a program in a JVM of its own, in a test's folder, on the same libhdf5 and with the same settings. */
final class Child {
    /** What a child runs. Its assertions fail the test that started it. */
    interface Program {
        void run(Path dir) throws Exception;
    }

    private final Class<? extends Program> program;
    private final Path dir;
    private final List<String> command = new ArrayList<>();
    private final ProcessBuilder builder = new ProcessBuilder();

    Child(Class<? extends Program> program, Path dir) {
        this.program = program;
        this.dir = dir;
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of("-XX:+UseSerialGC", "-XX:-UsePerfData", "-XX:TieredStopAtLevel=1"));
        command.add("--enable-native-access=ALL-UNNAMED");
        System.getProperties().stringPropertyNames().stream()
                .filter(name -> name.startsWith("h5slab."))
                .forEach(name -> command.add("-D" + name + "=" + System.getProperty(name)));
        builder.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
    }

    public static void main(String[] arguments) throws Exception {
        var program =
                (Program) Class.forName(arguments[0]).getDeclaredConstructor().newInstance();
        program.run(Path.of(arguments[1]));
    }

    Child option(String option) {
        command.add(option);
        return this;
    }

    Child variable(String name, Object value) {
        builder.environment().put(name, value.toString());
        return this;
    }

    /** Starts the program under a soft limit on the size of files, which it may lift. */
    Child fileSizeLimit(long bytes) {
        // POSIX counts blocks of 512 bytes.
        command.addAll(0, List.of("sh", "-c", "ulimit -S -f " + bytes / 512 + " && exec \"$@\"", "sh"));
        return this;
    }

    Child descriptorLimit(int count) {
        command.addAll(0, List.of("sh", "-c", "ulimit -n " + count + " && exec \"$@\"", "sh"));
        return this;
    }

    /** Starts the program, with its standard output as the process's input stream. */
    Process start() throws IOException {
        String classPath = Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
        var whole = new ArrayList<>(command);
        whole.addAll(List.of("-cp", classPath, Child.class.getName(), program.getName(), dir.toString()));
        return builder.command(whole)
                .directory(dir.toFile())
                .redirectError(dir.resolve("stderr.txt").toFile())
                .start();
    }

    String errors() throws IOException {
        return Files.readString(dir.resolve("stderr.txt"), StandardCharsets.ISO_8859_1);
    }

    /** Returns what the program printed, once it has ended in time with the status 0 and nothing on stderr. */
    String run() throws IOException, InterruptedException {
        Path output = dir.resolve("stdout.txt");
        builder.redirectOutput(output.toFile());
        Process process = start();
        try {
            assertThat(process.waitFor(10, TimeUnit.MINUTES))
                    .as("ends without hanging")
                    .isTrue();
        } finally {
            process.destroyForcibly();
        }
        String printed = Files.readString(output, StandardCharsets.ISO_8859_1);
        assertThat(errors()).as("stderr, after %s", printed).isEmpty();
        assertThat(process.exitValue()).as("the status, after %s", printed).isZero();
        return printed;
    }
}
