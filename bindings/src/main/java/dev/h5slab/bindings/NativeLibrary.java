package dev.h5slab.bindings;

import java.lang.foreign.SymbolLookup;
import java.nio.file.Path;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/** The libhdf5 that the stubs call. {@link #load()} must return before the first stub is used. */
public final class NativeLibrary {
    /** Where a library came from. */
    enum Origin {
        BUNDLED,
        NATIVES_ARTIFACT,
        INSTALLED
    }

    private static final ReentrantLock LOCK = new ReentrantLock();
    private static volatile @Nullable NativeLibrary loaded;
    private static @Nullable String failure;

    private final Path path;
    private final Version version;
    private final Origin origin;

    NativeLibrary(Path path, Version version, Origin origin) {
        this.path = path;
        this.version = version;
        this.origin = origin;
    }

    /**
     * Finds, loads and opens libhdf5 on the first call, and gives the same outcome on every later one. The library's
     * exit handler is turned off, so the caller must close files before the JVM ends.
     *
     * @throws LibraryLoadException if there is no usable library, or native access is denied
     */
    public static NativeLibrary load() {
        NativeLibrary library = loaded;
        return library != null ? library : loadOnce();
    }

    private static NativeLibrary loadOnce() {
        LOCK.lock();
        try {
            if (failure != null) {
                throw new LibraryLoadException(failure);
            }
            NativeLibrary library = loaded;
            if (library == null) {
                library = new Search(Host.current()).run();
                loaded = library;
            }
            return library;
        } catch (LibraryLoadException e) {
            failure = e.getMessage();
            throw e;
        } finally {
            LOCK.unlock();
        }
    }

    /** Returns the file that was loaded. */
    public Path path() {
        return path;
    }

    /** Returns the version that the library reports, such as {@code 1.14.3}. */
    public String version() {
        return version.toString();
    }

    /** Returns whether this is the library that came in the jar. */
    public boolean isBundled() {
        return origin == Origin.BUNDLED;
    }

    /** Returns whether this is the library of an h5slab-natives jar. */
    public boolean isFromNativesArtifact() {
        return origin == Origin.NATIVES_ARTIFACT;
    }

    /** Returns the lookup in which the stubs find the library's symbols. */
    public SymbolLookup symbols() {
        return SymbolLookup.loaderLookup();
    }

    @Override
    public String toString() {
        return "libhdf5 " + version + " at " + path;
    }
}
