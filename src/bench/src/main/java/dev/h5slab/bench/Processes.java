package dev.h5slab.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Starts the processes that JMH does not. */
final class Processes {
    /** The module's folder, which src/bench/run names. */
    static final Path HOME = Path.of(System.getProperty("bench.home", "src/bench"));

    static final List<String> JVM_OPTIONS = List.of(
            "--enable-native-access=ALL-UNNAMED",
            "-Dbench.jni="
                    + HOME.resolve("target/jni/org/bytedeco/hdf5/linux-x86_64").toAbsolutePath());

    private Processes() {}

    static List<String> java(List<String> options, Class<?> main, Object... arguments) {
        return java(System.getProperty("java.class.path"), options, main, arguments);
    }

    /** Returns this JVM's class path with only the jars whose names match. */
    static String classPath(String jars) {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry ->
                        !entry.endsWith(".jar") || new File(entry).getName().matches(jars))
                .collect(Collectors.joining(File.pathSeparator));
    }

    static List<String> java(String classPath, List<String> options, Class<?> main, Object... arguments) {
        var command = new ArrayList<String>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(JVM_OPTIONS);
        command.addAll(options);
        command.addAll(List.of("-cp", classPath, main.getName()));
        Stream.of(arguments).map(String::valueOf).forEach(command::add);
        return command;
    }

    /** Runs a command that must succeed, and returns what it printed. */
    static String output(List<String> command) throws IOException, InterruptedException {
        Process process = start(command);
        String output = new String(process.getInputStream().readAllBytes(), UTF_8);
        finish(process, command);
        return output.strip();
    }

    static Process start(List<String> command) throws IOException {
        var builder = new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.INHERIT);
        builder.environment().put("JAVA_HOME", System.getProperty("java.home"));
        return builder.start();
    }

    static void finish(Process process, List<String> command) throws InterruptedException {
        if (process.waitFor() != 0) {
            throw new IllegalStateException("Exit status " + process.exitValue() + " from " + command.getFirst());
        }
    }
}
