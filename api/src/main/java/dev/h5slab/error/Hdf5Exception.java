package dev.h5slab.error;

import static java.util.Objects.requireNonNull;

import java.io.Serial;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A failure of a file, its contents or the native library. A caller's own mistake, such as a selection out of range,
 * throws the JDK's usual exception instead.
 */
public final class Hdf5Exception extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1L;

    /** What went wrong, for programs to act on. Later releases may add kinds, so give a switch a default. */
    public enum Kind {
        /** A file, link, attribute or link target does not exist, or the object was deleted. */
        NOT_FOUND,
        /** A file or link of that name exists already. */
        ALREADY_EXISTS,
        /** The path names another kind of object, such as a group where a dataset was asked for. */
        WRONG_KIND,
        /** The file has no HDF5 signature. */
        NOT_HDF5,
        /** The file is truncated or damaged. */
        CORRUPT,
        /** The file is in use, by another process or in another mode by this one. */
        LOCKED,
        /** The file is marked as open by a writer, which is either still running or died. */
        UNCLOSED,
        /** The file was opened read-only. */
        READ_ONLY,
        /** The system denied access, or the file points outside the folders that it may reach. */
        FORBIDDEN,
        /** A value does not fit the type that it is converted to. */
        CONVERSION,
        /** A filter that the dataset needs is not available. */
        MISSING_FILTER,
        /** The loaded libhdf5, or h5slab, lacks the feature. */
        UNSUPPORTED,
        /** A documented limit was passed. */
        LIMIT,
        /** The thread was interrupted. Its interrupt status stays set. */
        INTERRUPTED,
        /** The system failed to read or write, now or in an earlier write to this file. */
        IO,
        /** No usable libhdf5 could be loaded. */
        LIBRARY,
        /** Any other failure; {@link #frames()} has libhdf5's account. */
        OTHER
    }

    private final Kind kind;
    private final String reason;
    private final @Nullable String file;
    private final @Nullable String objectPath;
    private final String[] frames;

    /** Creates an exception that is not yet tied to a file; {@code reason} gives the cause and the remedy. */
    public Hdf5Exception(Kind kind, String reason) {
        this(kind, reason, List.of(), null);
    }

    /** Creates an exception with libhdf5's frames and the exception that caused it. */
    public Hdf5Exception(Kind kind, String reason, List<String> frames, @Nullable Throwable cause) {
        this(kind, reason, null, null, frames.toArray(new String[0]), cause);
    }

    private Hdf5Exception(
            Kind kind,
            String reason,
            @Nullable String file,
            @Nullable String objectPath,
            String[] frames,
            @Nullable Throwable cause) {
        super(file == null ? reason : file + (objectPath == null ? "" : ":" + objectPath) + ": " + reason, cause);
        this.kind = requireNonNull(kind);
        this.reason = requireNonNull(reason);
        this.file = file;
        this.objectPath = objectPath;
        this.frames = frames;
    }

    /** Returns this failure tied to a file and an object in it, or itself if it already names a file. */
    public Hdf5Exception at(String file, @Nullable String objectPath) {
        if (this.file != null) {
            return this;
        }
        var located = new Hdf5Exception(kind, reason, file, objectPath, frames, getCause());
        located.setStackTrace(getStackTrace());
        for (Throwable suppressed : getSuppressed()) {
            located.addSuppressed(suppressed);
        }
        return located;
    }

    /** Returns the kind of failure. */
    public Kind kind() {
        return kind;
    }

    /** Returns the message without the file and the object's path. */
    public String reason() {
        return reason;
    }

    /** Returns the name of the file concerned. */
    public Optional<String> file() {
        return Optional.ofNullable(file);
    }

    /** Returns the path, within the file, of the object concerned. */
    public Optional<String> objectPath() {
        return Optional.ofNullable(objectPath);
    }

    /** Returns libhdf5's error stack, innermost call first; empty if libhdf5 reported nothing. */
    public List<String> frames() {
        return List.of(frames);
    }
}
