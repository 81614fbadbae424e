package dev.h5slab.bench.contender;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.h5slab.bench.job.Job;
import dev.h5slab.bench.job.UnableException;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;

/** Reads a first value with six bare downcalls and no check: the least that a launch through the FFM API can cost. */
@SuppressWarnings("restricted")
final class BareFirstValue {
    private BareFirstValue() {}

    /** Loads the libhdf5 that the build unpacked into the folder named by the property bench.jni, and returns that. */
    static Path loadLibrary() {
        if (!System.getProperty("os.name").equals("Linux")
                || !System.getProperty("os.arch").equals("amd64")) {
            throw UnableException.absent("the benchmarks have this library for x86-64 Linux only");
        }
        Path folder = Path.of(System.getProperty("bench.jni"));
        System.load(folder.resolve("libhdf5.so.310").toString());
        return folder;
    }

    static long read(Path path) {
        loadLibrary();
        try (var arena = Arena.ofConfined()) {
            long file = (long) link("H5Fopen", JAVA_LONG, ADDRESS, JAVA_INT, JAVA_LONG)
                    .invokeExact(arena.allocateFrom(path.toString()), 0, 0L);
            long dataset = (long) link("H5Dopen2", JAVA_LONG, JAVA_LONG, ADDRESS, JAVA_LONG)
                    .invokeExact(file, arena.allocateFrom(Job.DATASET), 0L);
            long space = (long) link("H5Dget_space", JAVA_LONG, JAVA_LONG).invokeExact(dataset);
            int _ = (int) link("H5Sselect_elements", JAVA_INT, JAVA_LONG, JAVA_INT, JAVA_LONG, ADDRESS)
                    .invokeExact(space, 0, 1L, arena.allocate(JAVA_LONG, 3));
            long scalar = (long) link("H5Screate", JAVA_LONG, JAVA_INT).invokeExact(0);
            long type = symbol("H5T_NATIVE_INT64_g").reinterpret(Long.BYTES).get(JAVA_LONG, 0);
            MemorySegment value = arena.allocate(JAVA_LONG);
            int _ = (int) link("H5Dread", JAVA_INT, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, JAVA_LONG, ADDRESS)
                    .invokeExact(dataset, type, scalar, space, 0L, value);
            return value.get(JAVA_LONG, 0);
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    private static MemorySegment symbol(String name) {
        return SymbolLookup.loaderLookup().find(name).orElseThrow();
    }

    private static MethodHandle link(String name, MemoryLayout result, MemoryLayout... arguments) {
        return Linker.nativeLinker().downcallHandle(symbol(name), FunctionDescriptor.of(result, arguments));
    }
}
