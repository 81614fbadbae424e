package dev.h5slab.bench.contender;

import dev.h5slab.Dataset;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.storage.Storage;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;

/** Refuses the jobs of records, since h5slab has no tables. */
public final class H5slabTables {
    private H5slabTables() {}

    static Trial records(Dataset dataset) {
        throw noTables();
    }

    static Trial append(Path path, FileOptions options, Storage storage, MemorySegment structs) {
        throw noTables();
    }

    public static void appendCounting(Path path, long rows) {
        throw noTables();
    }

    public static long scanAmounts(Path path) {
        throw noTables();
    }

    private static UnableException noTables() {
        return UnableException.unable("h5slab has no tables");
    }
}
