package dev.h5slab.examples.cli;

import java.util.stream.Collectors;
import java.util.stream.Stream;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Spec;

/** The options that narrow a listing to a part of a file. */
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class Scope {
    @Spec(Spec.Target.MIXEE)
    CommandSpec spec;

    @Option(
            names = "--path",
            paramLabel = "P",
            description = "Show only the object at this path, and what is below it.")
    String path = "/";

    int depth = Integer.MAX_VALUE;

    @Option(names = "--depth", paramLabel = "N", description = "Go at most N levels down. 0 shows the object alone.")
    void depth(int levels) {
        if (levels < 0) {
            throw new ParameterException(spec.commandLine(), "--depth cannot be negative");
        }
        depth = levels;
    }

    /** Returns a path as the root would name it, with no empty or "." steps. The root itself is the empty string. */
    static String normal(String path) {
        return Stream.of(path.split("/", -1))
                .filter(name -> !name.isEmpty() && !name.equals("."))
                .map(name -> "/" + name)
                .collect(Collectors.joining());
    }
}
