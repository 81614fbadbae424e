package dev.h5slab.bindings;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.zip.CRC32;

/** Keeps other native libraries where the bundled libhdf5 is kept. For Linux and macOS. */
public final class NativeCache {
    private NativeCache() {}

    /**
     * Loads a library for the class loader of this class, from a copy that is written only if there is none yet.
     *
     * @throws LibraryLoadException if no folder will do, with the reason for each
     */
    public static void load(String fileName, byte[] content) {
        var library = new InMemory(fileName, content);
        var tried = new ArrayList<String>();
        int user = Loader.userId();
        for (Path folder : PrivateFolder.candidates(Host.current(), user)) {
            try {
                Loader.loadCopy(library, PrivateFolder.open(folder, user));
                return;
            } catch (UnusableException e) {
                tried.add("in " + folder + ": " + e.getMessage());
            } catch (IOException e) {
                tried.add("in " + folder + ": " + e);
            }
        }
        throw new LibraryLoadException(String.join("; ", tried));
    }

    private static final class InMemory implements PackedLibrary {
        private final String fileName;
        private final byte[] content;
        private final CRC32 crc = new CRC32();

        InMemory(String fileName, byte[] content) {
            this.fileName = fileName;
            this.content = content;
            crc.update(content);
        }

        @Override
        public String fileName() {
            return fileName;
        }

        @Override
        public long size() {
            return content.length;
        }

        @Override
        public long checksum() {
            return crc.getValue();
        }

        @Override
        public InputStream open() {
            return new ByteArrayInputStream(content);
        }
    }
}
