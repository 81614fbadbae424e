package dev.h5slab.bindings;

import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Locale;
import java.util.Map;
import java.util.Properties;
import org.jspecify.annotations.Nullable;

/** The machine, as its system properties and environment variables describe it. */
record Host(Properties properties, Map<String, String> variables) {
    /** Kinds of operating system. Other Unix systems keep their libraries much as Linux does. */
    enum Os {
        LINUX,
        MACOS,
        WINDOWS,
        OTHER
    }

    static final String X86_64 = "x86-64";
    static final String AARCH64 = "aarch64";

    static Host current() {
        return new Host(System.getProperties(), System.getenv());
    }

    String property(String name) {
        return properties.getProperty(name, "");
    }

    String variable(String name) {
        return variables.getOrDefault(name, "");
    }

    Os os() {
        String name = property("os.name").toLowerCase(Locale.ROOT);
        if (name.startsWith("linux")) {
            return Os.LINUX;
        }
        if (name.startsWith("mac")) {
            return Os.MACOS;
        }
        return name.startsWith("windows") ? Os.WINDOWS : Os.OTHER;
    }

    String processor() {
        String name = property("os.arch");
        return name.equals("amd64") || name.equals("x86_64") ? X86_64 : name;
    }

    String platform() {
        return property("os.name") + " on " + processor();
    }

    /** The platform's name in the name of a natives jar. */
    String classifier() {
        String system = os() == Os.MACOS ? "macosx" : os().name().toLowerCase(Locale.ROOT);
        return system + "-" + processor().replace('-', '_');
    }

    /** Returns null for an unset or relative folder: code is never loaded from wherever the program happens to run. */
    static @Nullable Path folder(String base, String... below) {
        try {
            return Path.of(base).isAbsolute() ? Path.of(base, below) : null;
        } catch (InvalidPathException _) {
            return null;
        }
    }
}
