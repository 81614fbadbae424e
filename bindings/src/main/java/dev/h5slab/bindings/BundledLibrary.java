package dev.h5slab.bindings;

import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/**
 * A libhdf5 inside the jar. Its size and checksum are written here so that a cached copy can be found and checked
 * without inflating the original. They detect damage; {@link PrivateFolder} keeps other users out.
 */
enum BundledLibrary implements PackedLibrary {
    LINUX("linux-x86_64/", "libhdf5.so.310", 4_544_744, 0x922c5bffL),
    MACOS("macosx-x86_64/", "libhdf5.310.dylib", 4_026_008, 0xc3d36813L);

    /** Asking for it would link one more C signature at every start. */
    static final Version VERSION = new Version(1, 14, 3);

    private final String resourceFolder;
    private final String fileName;
    private final long size;
    private final long checksum;

    BundledLibrary(String resourceFolder, String fileName, long size, long checksum) {
        this.resourceFolder = resourceFolder;
        this.fileName = fileName;
        this.size = size;
        this.checksum = checksum;
    }

    static @Nullable BundledLibrary of(Host host) {
        if (!host.processor().equals(Host.X86_64)) {
            return null;
        }
        if (host.os() == Host.Os.LINUX) {
            return LINUX;
        }
        return host.os() == Host.Os.MACOS ? MACOS : null;
    }

    @Override
    public String fileName() {
        return fileName;
    }

    @Override
    public long size() {
        return size;
    }

    @Override
    public long checksum() {
        return checksum;
    }

    @Override
    public InputStream open() throws UnusableException {
        InputStream in = BundledLibrary.class.getResourceAsStream(resourceFolder + fileName);
        if (in == null) {
            throw new UnusableException("the jar lacks dev/h5slab/bindings/" + resourceFolder + fileName);
        }
        return in;
    }
}
