package dev.h5slab.internal.file.disk;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.memory.Utf8;
import java.io.File;
import java.net.URI;
import java.net.URLDecoder;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.HexFormat;

/**
 * Translates between paths and the names that libhdf5 takes and files store. On Unix a name is bytes, which a path's
 * string loses if the locale cannot spell them, and its URI keeps.
 */
public final class FileNames {
    private static final boolean BYTES = File.separatorChar == '/';

    private FileNames() {}

    /** Returns the name of an absolute path. */
    public static String toText(Path path) {
        String text = path.toString();
        if (!BYTES || (Utf8.isAscii(text) && text.indexOf('?') < 0)) {
            return text;
        }
        String escaped = path.toUri().getRawPath().replace("+", "%2B").replaceFirst("(?<=.)/$", "");
        return Utf8.decode(URLDecoder.decode(escaped, ISO_8859_1).getBytes(ISO_8859_1));
    }

    public static Path toPath(String name) {
        try {
            if (!BYTES || Utf8.isAscii(name)) {
                return Path.of(name);
            }
            Path path = Path.of(name.startsWith("/") ? "/" : "");
            for (String part : name.split("/", -1)) {
                if (!part.isEmpty()) {
                    String escaped = HexFormat.of().withPrefix("%").formatHex(Utf8.encode(part));
                    path = path.resolve(
                            Path.of(URI.create("file:///" + escaped)).getFileName());
                }
            }
            return path;
        } catch (InvalidPathException invalid) {
            throw new Hdf5Exception(Hdf5Exception.Kind.NOT_FOUND, "No file can have the name \"" + name + '"');
        }
    }
}
