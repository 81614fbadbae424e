import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Picks libhdf5, the plugins, and the libraries that those need out of the packages. */
final class Libraries {
    /** A file, or a link to one, at a path within its package. */
    record Library(String role, Path origin, String path) {
        byte[] read() throws IOException {
            return Files.readAllBytes(origin.resolve(path));
        }

        String name() {
            return path.substring(path.lastIndexOf('/') + 1);
        }
    }

    /** The name by which other libraries know libhdf5. */
    private static final String HDF5 = "libhdf5\\.so\\.\\d+|libhdf5\\.\\d+\\.dylib|hdf5\\.dll";

    private static final String PLUGIN = ".*/hdf5plugin/plugins/libh5(blosc2|zfp)\\.\\w+";

    /** A bare .so is a link for the linker, and no library asks for one. */
    private static final String SHARED = "/[^/]+\\.(so(\\.\\d+)+|dylib|dll)";

    private final List<Library> offered = new ArrayList<>();
    private final Set<Library> seen = new HashSet<>();
    private final List<Library> picked = new ArrayList<>();

    private Libraries() {}

    /** Returns each file after those that it needs. */
    static List<Library> pick(List<Path> packages, Platform platform) throws IOException {
        var libraries = new Libraries();
        for (Path origin : packages) {
            libraries.offer(origin, platform);
        }
        libraries.offered.sort(Comparator.comparing(Library::role).thenComparing(Library::path));
        for (Library library : libraries.offered) {
            if (!library.role().equals("library")) {
                libraries.add(library);
            }
        }
        if (libraries.picked.stream().filter(file -> file.role().equals("hdf5")).count() != 1) {
            throw new IOException("There is not exactly one libhdf5 in " + packages);
        }
        return libraries.picked;
    }

    private void offer(Path origin, Platform platform) throws IOException {
        try (Stream<Path> files = Files.walk(origin)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                String path = origin.relativize(file).toString().replace('\\', '/');
                if (path.matches(PLUGIN)) {
                    offered.add(new Library("plugin", origin, path));
                } else if (path.matches(platform.libraryFolder() + SHARED)) {
                    boolean hdf5 = file.getFileName().toString().matches(HDF5);
                    offered.add(new Library(hdf5 ? "hdf5" : "library", origin, path));
                }
            }
        }
    }

    /** ELF, Mach-O and PE all hold the name of each needed library as a C string, so one search serves the three. */
    private void add(Library library) throws IOException {
        if (seen.add(library)) {
            String content = new String(library.read(), ISO_8859_1);
            for (Library other : offered) {
                if (!other.role().equals("plugin") && content.contains(other.name() + '\0')) {
                    add(other);
                }
            }
            picked.add(library);
        }
    }
}
