package dev.h5slab.bench.contender;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.h5slab.bench.job.Job;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;
import java.util.stream.LongStream;

/** Reads a small file with the fewest calls that libhdf5 allows to a program that does not know the dataset's size. */
public final class DirectSmallFile {
    private static final FunctionDescriptor OPEN = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG, ADDRESS, JAVA_LONG);
    private static final FunctionDescriptor ASK = FunctionDescriptor.of(JAVA_LONG, JAVA_LONG);
    private static final FunctionDescriptor CLOSE = FunctionDescriptor.of(JAVA_INT, JAVA_LONG);
    private static final MethodHandle OPEN_FILE =
            Downcalls.handle("H5Fopen", FunctionDescriptor.of(JAVA_LONG, ADDRESS, JAVA_INT, JAVA_LONG));
    private static final MethodHandle OPEN_DATASET = Downcalls.handle("H5Dopen2", OPEN);
    private static final MethodHandle OPEN_ATTRIBUTE = Downcalls.handle("H5Aopen", OPEN);
    private static final MethodHandle SPACE = Downcalls.handle("H5Dget_space", ASK);
    private static final MethodHandle COUNT = Downcalls.handle("H5Sget_simple_extent_npoints", ASK);
    private static final MethodHandle READ_ATTRIBUTE =
            Downcalls.handle("H5Aread", FunctionDescriptor.of(JAVA_INT, JAVA_LONG, JAVA_LONG, ADDRESS));
    private static final MethodHandle CLOSE_ID = Downcalls.handle("H5Idec_ref", CLOSE);

    private final Calls c = new DirectCalls(0);
    private final long type = c.type("H5T_NATIVE_INT64");

    /** Returns the sum of the dataset's elements and of its attribute. */
    public long sum(Path path, String label) {
        try (var arena = Arena.ofConfined()) {
            long file = (long) OPEN_FILE.invokeExact(arena.allocateFrom(path.toString()), 0, Calls.DEFAULT);
            long dataset = (long) OPEN_DATASET.invokeExact(file, arena.allocateFrom(Job.DATASET), Calls.DEFAULT);
            long space = (long) SPACE.invokeExact(dataset);
            long count = Downcalls.checked("Opening", (long) COUNT.invokeExact(space));
            MemorySegment values = arena.allocate(JAVA_LONG, count + 1);
            c.read(dataset, type, Calls.ALL, Calls.ALL, values.asSlice(Long.BYTES));
            long attribute = (long) OPEN_ATTRIBUTE.invokeExact(dataset, arena.allocateFrom(label), Calls.DEFAULT);
            Downcalls.checked("H5Aread", (int) READ_ATTRIBUTE.invokeExact(attribute, type, values));
            for (long id : new long[] {attribute, space, dataset, file}) {
                Downcalls.checked("Closing", (int) CLOSE_ID.invokeExact(id));
            }
            return LongStream.of(values.toArray(JAVA_LONG)).sum();
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }
}
