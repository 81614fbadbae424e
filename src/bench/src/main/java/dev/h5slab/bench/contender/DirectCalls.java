package dev.h5slab.bench.contender;

import static dev.h5slab.bench.contender.Downcalls.checked;
import static dev.h5slab.bench.contender.Downcalls.global;
import static dev.h5slab.bench.contender.Downcalls.id;
import static dev.h5slab.bench.contender.Downcalls.status;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.h5slab.bench.job.Codec;
import dev.h5slab.bench.job.Job;
import dev.h5slab.space.Shape;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** libhdf5 through bare downcalls, which cost what a C program's calls do. */
final class DirectCalls implements Calls {
    private static final FunctionDescriptor TRANSFER =
            FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS);
    private static final MethodHandle READ = Downcalls.handle("H5Dread", TRANSFER);
    private static final MethodHandle WRITE = Downcalls.handle("H5Dwrite", TRANSFER);
    private static final MethodHandle SELECT = Downcalls.handle(
            "H5Sselect_hyperslab",
            FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_INT, ADDRESS, ADDRESS, ADDRESS, ADDRESS));

    private static final int READ_ONLY = 0;
    private static final int TRUNCATE = 2;
    private static final int SELECT_SET = 0;
    private static final int COMPOUND = 6;
    private static final int NULL_PADDED = 1;
    private static final int MAX_RANK = 3;

    private final Arena arena = Arena.ofAuto();
    private final MemorySegment starts = arena.allocate(JAVA_LONG, MAX_RANK);
    private final MemorySegment steps = arena.allocate(JAVA_LONG, MAX_RANK);
    private final MemorySegment counts = arena.allocate(JAVA_LONG, MAX_RANK);

    private final long chunkCache;

    DirectCalls(long chunkCache) {
        this.chunkCache = chunkCache;
    }

    @Override
    public MemorySegment allocate(long bytes) {
        return arena.allocate(bytes, 64);
    }

    @Override
    public long openFile(Path file) {
        return id("H5Fopen", file.toString(), READ_ONLY, DEFAULT);
    }

    @Override
    public long createFile(Path file) {
        return id("H5Fcreate", file.toString(), TRUNCATE, DEFAULT, DEFAULT);
    }

    private long datasetAccess() {
        long access = id("H5Pcreate", global("H5P_CLS_DATASET_ACCESS_ID_g"));
        status("H5Pset_chunk_cache", access, CACHE_SLOTS, chunkCache, 0.75);
        return access;
    }

    @Override
    public long openDataset(long file) {
        long access = datasetAccess();
        long dataset = id("H5Dopen2", file, Job.DATASET, access);
        status("H5Pclose", access);
        return dataset;
    }

    @Override
    public long createDataset(long file, long type, long space, @Nullable Shape chunk, boolean gzip) {
        long creation = id("H5Pcreate", global("H5P_CLS_DATASET_CREATE_ID_g"));
        if (chunk != null) {
            status("H5Pset_chunk", creation, chunk.rank(), chunk.toArray());
        }
        if (gzip) {
            status("H5Pset_shuffle", creation);
            status("H5Pset_deflate", creation, Codec.GZIP_LEVEL);
        }
        long access = datasetAccess();
        long dataset = id("H5Dcreate2", file, Job.DATASET, type, space, DEFAULT, creation, access);
        status("H5Pclose", access);
        status("H5Pclose", creation);
        return dataset;
    }

    @Override
    public boolean hasFilter(int id) {
        return status("H5Zfilter_avail", id) > 0;
    }

    @Override
    public long type(String name) {
        return global(name + "_g");
    }

    @Override
    public long stringType(int size) {
        long type = id("H5Tcopy", type("H5T_C_S1"));
        status("H5Tset_size", type, (long) size);
        status("H5Tset_strpad", type, NULL_PADDED);
        return type;
    }

    @Override
    public long compoundType(int size) {
        return id("H5Tcreate", COMPOUND, (long) size);
    }

    @Override
    public void insert(long compound, String name, int offset, long member) {
        status("H5Tinsert", compound, name, (long) offset, member);
    }

    @Override
    public long space(long[] lengths, long[] maxLengths) {
        return id("H5Screate_simple", lengths.length, lengths, maxLengths);
    }

    @Override
    public void select(long space, long[] start, long[] step, long[] count) {
        for (int axis = 0; axis < start.length; axis++) {
            starts.setAtIndex(JAVA_LONG, axis, start[axis]);
            steps.setAtIndex(JAVA_LONG, axis, step[axis]);
            counts.setAtIndex(JAVA_LONG, axis, count[axis]);
        }
        try {
            checked("H5Sselect_hyperslab", (int)
                    SELECT.invokeExact(space, SELECT_SET, starts, steps, counts, MemorySegment.NULL));
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void selectPoints(long space, long[][] points) {
        int rank = points[0].length;
        long[] flat = new long[points.length * rank];
        for (int i = 0; i < points.length; i++) {
            System.arraycopy(points[i], 0, flat, i * rank, rank);
        }
        status("H5Sselect_elements", space, SELECT_SET, (long) points.length, flat);
    }

    @Override
    public void resize(long dataset, long[] lengths) {
        status("H5Dset_extent", dataset, lengths);
    }

    @Override
    public void read(long dataset, long type, long memorySpace, long fileSpace, MemorySegment memory) {
        try {
            checked("H5Dread", (int) READ.invokeExact(dataset, type, memorySpace, fileSpace, DEFAULT, memory));
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void write(long dataset, long type, long memorySpace, long fileSpace, MemorySegment memory) {
        try {
            checked("H5Dwrite", (int) WRITE.invokeExact(dataset, type, memorySpace, fileSpace, DEFAULT, memory));
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public List<String> find(long file, String needle) {
        return DirectSearch.run(file, needle);
    }

    @Override
    public void closeSpace(long space) {
        status("H5Sclose", space);
    }

    @Override
    public void closeDataset(long dataset) {
        status("H5Dclose", dataset);
    }

    @Override
    public void closeFile(long file) {
        status("H5Fclose", file);
    }
}
