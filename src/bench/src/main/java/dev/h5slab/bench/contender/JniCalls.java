package dev.h5slab.bench.contender;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.h5slab.bench.job.Codec;
import dev.h5slab.bench.job.Job;
import dev.h5slab.bench.job.UnableException;
import dev.h5slab.space.Shape;
import hdf.hdf5lib.H5;
import hdf.hdf5lib.HDF5Constants;
import hdf.hdf5lib.callbacks.H5O_iterate_opdata_t;
import hdf.hdf5lib.callbacks.H5O_iterate_t;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** libhdf5 through the HDF Group's JNI binding, with flat byte arrays that it pins rather than copies. */
final class JniCalls implements Calls {
    private static final boolean PINNED = true;

    private final long chunkCache;

    JniCalls(long chunkCache) {
        this.chunkCache = chunkCache;
        load();
    }

    /** Loads the two libraries that the build unpacked into the folder named by the property bench.jni. */
    static void load() {
        Path folder = BareFirstValue.loadLibrary();
        System.setProperty(
                H5.H5PATH_PROPERTY_KEY, folder.resolve("libhdf5_java.so").toString());
    }

    @Override
    public MemorySegment allocate(long bytes) {
        if (bytes > Integer.MAX_VALUE - 8) {
            throw UnableException.unable("the data does not fit in an array");
        }
        return MemorySegment.ofArray(new byte[(int) bytes]);
    }

    @Override
    public long openFile(Path file) {
        return H5.H5Fopen(file.toString(), HDF5Constants.H5F_ACC_RDONLY, DEFAULT);
    }

    @Override
    public long createFile(Path file) {
        return H5.H5Fcreate(file.toString(), HDF5Constants.H5F_ACC_TRUNC, DEFAULT, DEFAULT);
    }

    private long datasetAccess() {
        long access = H5.H5Pcreate(HDF5Constants.H5P_DATASET_ACCESS);
        H5.H5Pset_chunk_cache(access, CACHE_SLOTS, chunkCache, 0.75);
        return access;
    }

    @Override
    public long openDataset(long file) {
        long access = datasetAccess();
        long dataset = H5.H5Dopen(file, Job.DATASET, access);
        H5.H5Pclose(access);
        return dataset;
    }

    @Override
    public long createDataset(long file, long type, long space, @Nullable Shape chunk, boolean gzip) {
        long creation = H5.H5Pcreate(HDF5Constants.H5P_DATASET_CREATE);
        if (chunk != null) {
            H5.H5Pset_chunk(creation, chunk.rank(), chunk.toArray());
        }
        if (gzip) {
            H5.H5Pset_shuffle(creation);
            H5.H5Pset_deflate(creation, Codec.GZIP_LEVEL);
        }
        long access = datasetAccess();
        long dataset = H5.H5Dcreate(file, Job.DATASET, type, space, DEFAULT, creation, access);
        H5.H5Pclose(access);
        H5.H5Pclose(creation);
        return dataset;
    }

    @Override
    public boolean hasFilter(int id) {
        return H5.H5Zfilter_avail(id) > 0;
    }

    @Override
    public long type(String name) {
        try {
            return HDF5Constants.class.getField(name).getLong(null);
        } catch (ReflectiveOperationException e) {
            throw new IllegalArgumentException(name, e);
        }
    }

    @Override
    public long stringType(int size) {
        long type = H5.H5Tcopy(HDF5Constants.H5T_C_S1);
        H5.H5Tset_size(type, size);
        H5.H5Tset_strpad(type, HDF5Constants.H5T_STR_NULLPAD);
        return type;
    }

    @Override
    public long compoundType(int size) {
        return H5.H5Tcreate(HDF5Constants.H5T_COMPOUND, size);
    }

    @Override
    public void insert(long compound, String name, int offset, long member) {
        H5.H5Tinsert(compound, name, offset, member);
    }

    @Override
    public long space(long[] lengths, long[] maxLengths) {
        return H5.H5Screate_simple(lengths.length, lengths, maxLengths);
    }

    @Override
    public void select(long space, long[] start, long[] step, long[] count) {
        H5.H5Sselect_hyperslab(space, HDF5Constants.H5S_SELECT_SET, start, step, count, null);
    }

    @Override
    public void selectPoints(long space, long[][] points) {
        H5.H5Sselect_elements(space, HDF5Constants.H5S_SELECT_SET, points.length, points);
    }

    @Override
    public void resize(long dataset, long[] lengths) {
        H5.H5Dset_extent(dataset, lengths);
    }

    /** The binding takes no offset into an array, so part of one goes through a copy. */
    @Override
    public void read(long dataset, long type, long memorySpace, long fileSpace, MemorySegment memory) {
        byte[] array = memory.address() == 0 ? array(memory) : new byte[(int) memory.byteSize()];
        H5.H5Dread(dataset, type, memorySpace, fileSpace, DEFAULT, array, PINNED);
        if (memory.address() != 0) {
            memory.copyFrom(MemorySegment.ofArray(array));
        }
    }

    @Override
    public void write(long dataset, long type, long memorySpace, long fileSpace, MemorySegment memory) {
        byte[] array = memory.address() == 0 ? array(memory) : memory.toArray(JAVA_BYTE);
        H5.H5Dwrite(dataset, type, memorySpace, fileSpace, DEFAULT, array, PINNED);
    }

    private static byte[] array(MemorySegment memory) {
        return (byte[]) memory.heapBase().orElseThrow();
    }

    @Override
    public List<String> find(long file, String needle) {
        int index = HDF5Constants.H5_INDEX_NAME;
        int order = HDF5Constants.H5_ITER_NATIVE;
        var found = new ArrayList<String>();
        H5O_iterate_t visitor = (root, path, info, _) -> {
            long attributes = info.type == HDF5Constants.H5O_TYPE_DATASET ? info.num_attrs : 0;
            for (long i = 0; i < attributes; i++) {
                if (H5.H5Aget_name_by_idx(root, path, index, order, i, DEFAULT).contains(needle)) {
                    found.add("/" + path);
                    break;
                }
            }
            return 0;
        };
        int fields = HDF5Constants.H5O_INFO_BASIC | HDF5Constants.H5O_INFO_NUM_ATTRS;
        H5.H5Ovisit(file, index, order, visitor, new H5O_iterate_opdata_t() {}, fields);
        return found;
    }

    @Override
    public void closeSpace(long space) {
        H5.H5Sclose(space);
    }

    @Override
    public void closeDataset(long dataset) {
        H5.H5Dclose(dataset);
    }

    @Override
    public void closeFile(long file) {
        H5.H5Fclose(file);
    }
}
