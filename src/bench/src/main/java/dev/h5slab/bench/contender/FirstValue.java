package dev.h5slab.bench.contender;

import dev.h5slab.Hdf5File;
import dev.h5slab.bench.job.Job;
import dev.h5slab.bench.job.UnableException;
import dev.h5slab.space.Slice;
import hdf.hdf5lib.H5;
import hdf.hdf5lib.HDF5Constants;
import io.jhdf.HdfFile;
import java.nio.file.Path;

/** The least program that prints the first element of a file of frames: FirstValue CONTENDER FILE. */
public final class FirstValue {
    private FirstValue() {}

    public static void main(String[] arguments) {
        Path path = Path.of(arguments[1]);
        try {
            long value = switch (arguments[0]) {
                case "h5slab" -> h5slab(path);
                case "jni" -> jni(path);
                case "libhdf5" -> BareFirstValue.read(path);
                case "jhdf" -> jhdf(path);
                case "jvm" -> 0;
                default -> throw new IllegalArgumentException(arguments[0]);
            };
            System.out.println(value);
        } catch (UnableException e) {
            System.out.println(e.getMessage());
        }
    }

    private static long h5slab(Path path) {
        try (var file = Hdf5File.open(path)) {
            return file.dataset(Job.DATASET)
                    .select(Slice.at(0), Slice.at(0), Slice.at(0))
                    .readLong();
        }
    }

    private static long jni(Path path) {
        JniCalls.load();
        long file = H5.H5Fopen(path.toString(), HDF5Constants.H5F_ACC_RDONLY, HDF5Constants.H5P_DEFAULT);
        long dataset = H5.H5Dopen(file, Job.DATASET, HDF5Constants.H5P_DEFAULT);
        long space = H5.H5Dget_space(dataset);
        H5.H5Sselect_hyperslab(space, HDF5Constants.H5S_SELECT_SET, new long[3], null, new long[] {1, 1, 1}, null);
        long one = H5.H5Screate(HDF5Constants.H5S_SCALAR);
        long[] value = new long[1];
        H5.H5Dread_long(dataset, HDF5Constants.H5T_NATIVE_INT64, one, space, HDF5Constants.H5P_DEFAULT, value);
        H5.H5Dclose(dataset);
        H5.H5Fclose(file);
        return value[0];
    }

    private static long jhdf(Path path) {
        try (var file = new HdfFile(path)) {
            Object block = file.getDatasetByPath(Job.DATASET).getData(new long[3], new int[] {1, 1, 1});
            return ((int[][][]) block)[0][0][0];
        }
    }
}
