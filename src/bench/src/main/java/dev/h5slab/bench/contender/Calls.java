package dev.h5slab.bench.contender;

import dev.h5slab.space.Shape;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The calls of libhdf5's C API that the workloads need. Each throws if libhdf5 fails. */
interface Calls {
    long DEFAULT = 0;
    long ALL = 0;
    long UNLIMITED = -1;

    /** A prime, well above the number of chunks that a cache holds. */
    long CACHE_SLOTS = 100_003;

    /** Returns zeroed memory of the kind that this binding passes to libhdf5 without a copy. */
    MemorySegment allocate(long bytes);

    long openFile(Path file);

    long createFile(Path file);

    long openDataset(long file);

    long createDataset(long file, long type, long space, @Nullable Shape chunk, boolean gzip);

    boolean hasFilter(int id);

    /** Returns a predefined type, such as H5T_STD_U16LE. */
    long type(String name);

    long stringType(int size);

    long compoundType(int size);

    void insert(long compound, String name, int offset, long member);

    long space(long[] lengths, long[] maxLengths);

    void select(long space, long[] start, long[] step, long[] count);

    void selectPoints(long space, long[][] points);

    void resize(long dataset, long[] lengths);

    void read(long dataset, long type, long memorySpace, long fileSpace, MemorySegment memory);

    void write(long dataset, long type, long memorySpace, long fileSpace, MemorySegment memory);

    /** Returns the paths of the datasets that have an attribute whose name contains the needle. */
    List<String> find(long file, String needle);

    void closeSpace(long space);

    void closeDataset(long dataset);

    void closeFile(long file);
}
