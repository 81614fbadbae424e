package dev.h5slab;

import java.nio.file.Path;
import java.util.stream.IntStream;

/** Opens the synthetic files that h5py wrote, whose values src/fixtures/cases/README.md gives. */
final class Cases {
    private Cases() {}

    static Path path(String name) {
        return Path.of(System.getProperty("h5slab.fixtures"), "cases", name + ".h5");
    }

    static Hdf5File open(String name) {
        return Hdf5File.open(path(name));
    }

    static int[] ramp(int count) {
        return IntStream.range(0, count).toArray();
    }
}
