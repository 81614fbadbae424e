package dev.h5slab.internal.lib;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.error.Hdf5Exception.Kind;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Names the cause of a failure from the words in libhdf5's frames, which vary less between versions than its codes. */
public final class Diagnosis {
    private record Rule(Kind kind, String sentence, List<String> phrases) {
        Rule(Kind kind, String sentence, String... phrases) {
            this(kind, sentence, List.of(phrases));
        }
    }

    private static final List<Rule> RULES = List.of(
            new Rule(Kind.LOCKED, "The file is locked by another process; close it there first", "unable to lock file"),
            new Rule(Kind.NOT_FOUND, "There is no such file or folder", "errno = 2,", "errno = 20,"),
            new Rule(
                    Kind.ALREADY_EXISTS,
                    "The file exists already; use Hdf5File.overwrite to replace it",
                    "errno = 17,",
                    ": file exists"),
            new Rule(
                    Kind.FORBIDDEN, "The system denies access to the file", "errno = 13,", "errno = 1,", "errno = 30,"),
            new Rule(Kind.IO, "The system failed to read or write", "errno = ", "write failed"),
            new Rule(Kind.NOT_HDF5, "This is not an HDF5 file", "file signature not found"),
            new Rule(Kind.CORRUPT, "The file is truncated", "truncated file"),
            new Rule(
                    Kind.UNCLOSED,
                    "The file is marked as open by a writer that is still running or that died. Open it with"
                            + " FileOptions.withSwmr() to read what a SWMR writer flushed; if the writer is gone, call"
                            + " Hdf5File.recover",
                    "already open for write",
                    "not already open for SWMR writing"),
            new Rule(
                    Kind.LOCKED,
                    "The file is already open in this process in a mode that excludes this one; close it first",
                    "already open",
                    "flag not the same for file",
                    "close degree",
                    "locking flag values",
                    "locking 'ignore disabled locks' flag"),
            new Rule(Kind.ALREADY_EXISTS, "The name is taken", "already exists"),
            new Rule(
                    Kind.MISSING_FILTER,
                    "A filter is missing; point HDF5_PLUGIN_PATH at a folder that holds its plugin",
                    "is not registered",
                    "required filter"),
            new Rule(
                    Kind.LIMIT,
                    "The object's header cannot hold this much: attributes over 64 KB need an object in the format of"
                            + " libhdf5 1.8 or later, and a type or compact data must stay below that size",
                    "message is too large",
                    "bigger than header message"),
            new Rule(
                    Kind.UNSUPPORTED,
                    "The loaded libhdf5 cannot decode this, which is either newer than it or damaged; choose a newer"
                            + " one with the h5slab.library property",
                    "bad version number",
                    "unknown datatype class",
                    "bad superblock version"),
            new Rule(
                    Kind.CORRUPT,
                    "The file is damaged",
                    "checksum",
                    "signature",
                    "addr overflow",
                    "inflate() failed",
                    "filter returned failure",
                    "bad object header",
                    "ran off end"));

    private Diagnosis() {}

    static Hdf5Exception of(List<String> frames, @Nullable Throwable cause) {
        for (Rule rule : RULES) {
            for (String frame : frames) {
                if (rule.phrases().stream().anyMatch(frame::contains)) {
                    String detail = cause == null ? detail(frame) : String.valueOf(cause.getMessage());
                    boolean selfEvident = switch (rule.kind()) {
                        case NOT_FOUND, NOT_HDF5, UNCLOSED, ALREADY_EXISTS -> true;
                        default -> false;
                    };
                    return new Hdf5Exception(
                            rule.kind(), rule.sentence() + (selfEvident ? "" : " (" + detail + ")"), frames, cause);
                }
            }
        }
        String reason =
                frames.isEmpty() ? "libhdf5 failed without saying why" : "libhdf5 failed: " + detail(frames.getFirst());
        return new Hdf5Exception(Kind.OTHER, reason, frames, cause);
    }

    /** Tells whether the process or the system has run out of descriptors. */
    public static boolean lacksDescriptors(Hdf5Exception failure) {
        return failure.frames().stream().anyMatch(frame -> frame.contains("errno = 24,"));
    }

    /** A frame's description, or just the system's own words where libhdf5 buries them in offsets and addresses. */
    private static String detail(String frame) {
        String marker = "error message = '";
        int start = frame.indexOf(marker);
        int end = frame.indexOf('\'', start + marker.length());
        return start >= 0 && end >= 0
                ? frame.substring(start + marker.length(), end)
                : frame.substring(frame.indexOf(": ") + 2);
    }
}
