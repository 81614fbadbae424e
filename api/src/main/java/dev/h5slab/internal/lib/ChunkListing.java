package dev.h5slab.internal.lib;

import static dev.h5slab.internal.lib.Errors.check;
import static java.lang.foreign.MemorySegment.NULL;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.h5slab.bindings.c.H5D_chunk_iter_op_t;
import dev.h5slab.bindings.c.LibHdf5;
import dev.h5slab.storage.StoredChunk;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/** A dataset's chunks as libhdf5 lists them. The origins are wrong for some extensible arrays. */
public final class ChunkListing {
    private static final class Lister {
        static final MemorySegment STUB = H5D_chunk_iter_op_t.allocate(Lister::visit, Arena.global());
        static List<StoredChunk> chunks = List.of();
        static int rank;

        private static int visit(MemorySegment origin, int mask, long address, long size, MemorySegment unused) {
            try {
                long[] coordinates =
                        Pointers.bytes(origin, (long) rank * Long.BYTES).toArray(JAVA_LONG);
                chunks.add(new StoredChunk(coordinates, size, mask));
                return 0;
            } catch (Throwable mustNotCrossUpcall) {
                Errors.callbackFailed(mustNotCrossUpcall);
                return -1;
            }
        }
    }

    private ChunkListing() {}

    public static boolean canListAtOnce() {
        return Library.exports("H5Dchunk_iter");
    }

    /** Lists the chunks in the order of the index, in one pass. */
    public static List<StoredChunk> all(long dataset, int rank) {
        Lister.rank = rank;
        Lister.chunks = new ArrayList<>();
        try {
            check(LibHdf5.H5Dchunk_iter(dataset, H5P.DEFAULT, Lister.STUB, NULL));
            return Lister.chunks;
        } finally {
            Lister.chunks = List.of();
        }
    }

    public static long count(long dataset, Id space) {
        MemorySegment count = Scratch.longs(1);
        check(LibHdf5.H5Dget_num_chunks(dataset, space.value(), count));
        return count.get(JAVA_LONG, 0);
    }

    /** Returns one chunk in the order of the index, by a pass over all before it. */
    public static StoredChunk at(long dataset, Id space, int rank, long index) {
        MemorySegment origin = Scratch.longs(rank);
        MemorySegment mask = Scratch.longs(1);
        MemorySegment size = Scratch.longs(1);
        check(LibHdf5.H5Dget_chunk_info(dataset, space.value(), index, origin, mask, Scratch.longs(1), size));
        return new StoredChunk(origin.toArray(JAVA_LONG), size.get(JAVA_LONG, 0), mask.get(JAVA_INT, 0));
    }
}
