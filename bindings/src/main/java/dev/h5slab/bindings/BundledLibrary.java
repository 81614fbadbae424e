package dev.h5slab.bindings;

import static java.nio.file.StandardCopyOption.ATOMIC_MOVE;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * A libhdf5 inside the jar. Its size and checksum are written here so that a cached copy can be found and checked
 * without inflating the original. They detect damage; {@link PrivateFolder} keeps other users out.
 */
enum BundledLibrary {
    LINUX("linux-x86_64/", "libhdf5.so.310", 4_544_744, 0x922c5bffL),
    MACOS("macosx-x86_64/", "libhdf5.310.dylib", 4_026_008, 0xc3d36813L);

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

    /** Returns an intact copy in the folder, and writes it only if there is none yet. */
    Path extract(PrivateFolder folder, int copy) throws IOException, UnusableException {
        Path file = folder.path().resolve(Long.toHexString(checksum) + "-" + size + "-" + copy + "-" + fileName);
        if (folder.holdsPrivately(file) && isIntact(file)) {
            return file;
        }
        // Renamed into place, so that another JVM sees a whole file and keeps any that it has loaded.
        Path partial = Files.createTempFile(folder.path(), fileName, ".part");
        try {
            write(partial);
            return Files.move(partial, file, ATOMIC_MOVE);
        } finally {
            Files.deleteIfExists(partial);
        }
    }

    private void write(Path file) throws IOException, UnusableException {
        try (InputStream in = BundledLibrary.class.getResourceAsStream(resourceFolder + fileName);
                OutputStream out = Files.newOutputStream(file)) {
            if (in == null) {
                throw new UnusableException("the jar lacks dev/h5slab/bindings/" + resourceFolder + fileName);
            }
            in.transferTo(out);
        }
        if (!isIntact(file)) {
            throw new UnusableException("the copy in the jar has been altered, as filtering resources would do");
        }
    }

    private boolean isIntact(Path file) throws IOException {
        var crc = new CRC32();
        byte[] buffer = new byte[1 << 16];
        long total = 0;
        try (var in = new FileInputStream(file.toFile())) {
            for (int count = in.read(buffer); count >= 0; count = in.read(buffer)) {
                crc.update(buffer, 0, count);
                total += count;
            }
        }
        return total == size && crc.getValue() == checksum;
    }
}
