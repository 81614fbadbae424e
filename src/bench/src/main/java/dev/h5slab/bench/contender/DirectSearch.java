package dev.h5slab.bench.contender;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.h5slab.bindings.c.H5L_iterate1_t;
import dev.h5slab.bindings.c.H5O_info1_t;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.util.ArrayList;
import java.util.List;

/** Finds datasets by an attribute's name in one H5Ovisit, which asks only for the fields that it needs. */
@SuppressWarnings("restricted")
final class DirectSearch {
    private static final MethodHandle ATTRIBUTE_NAME = Downcalls.handle(
            "H5Aget_name_by_idx",
            FunctionDescriptor.of(
                    JAVA_LONG, JAVA_LONG, ADDRESS, JAVA_INT, JAVA_INT, JAVA_LONG, ADDRESS, JAVA_LONG, JAVA_LONG));

    private static final int BY_NAME = 0;
    private static final int NATIVE_ORDER = 2;
    private static final int BASIC_AND_ATTRIBUTE_COUNT = 1 | 4;
    private static final int DATASET = 1;

    private DirectSearch() {}

    static List<String> run(long file, String needle) {
        var found = new ArrayList<String>();
        try (var arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocate(256);
            // H5Ovisit's callback has the signature of H5Literate's.
            MemorySegment visitor = H5L_iterate1_t.allocate(
                    (root, path, pointer, _) -> {
                        MemorySegment info = pointer.reinterpret(H5O_info1_t.sizeof());
                        long attributes = H5O_info1_t.type(info) == DATASET ? H5O_info1_t.num_attrs(info) : 0;
                        for (long i = 0; i < attributes; i++) {
                            if (!readName(root, path, i, name)) {
                                return -1;
                            }
                            if (name.getString(0).contains(needle)) {
                                found.add("/"
                                        + path.reinterpret(Integer.MAX_VALUE).getString(0));
                                break;
                            }
                        }
                        return 0;
                    },
                    arena);
            Downcalls.status(
                    "H5Ovisit2", file, BY_NAME, NATIVE_ORDER, visitor, MemorySegment.NULL, BASIC_AND_ATTRIBUTE_COUNT);
        }
        return found;
    }

    /** Tells whether it succeeded, since an exception that left the callback would end the JVM. */
    private static boolean readName(long root, MemorySegment path, long index, MemorySegment name) {
        try {
            long length = (long) ATTRIBUTE_NAME.invokeExact(
                    root, path, BY_NAME, NATIVE_ORDER, index, name, name.byteSize(), Calls.DEFAULT);
            return length >= 0;
        } catch (Throwable _) {
            return false;
        }
    }
}
