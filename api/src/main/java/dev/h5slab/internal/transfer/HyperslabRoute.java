package dev.h5slab.internal.transfer;

import static java.util.Objects.requireNonNull;

import dev.h5slab.internal.lib.H5S;
import dev.h5slab.internal.lib.Id;
import dev.h5slab.internal.memory.Strides;
import dev.h5slab.space.Shape;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;

/** Lets libhdf5 read or write the caller's memory itself. */
final class HyperslabRoute {
    /** Large enough that the calls cost nothing, and small enough that other threads get their turn at the lock. */
    private static final long CALL_BYTES = 256 << 20;

    private HyperslabRoute() {}

    static void run(Transfer transfer) {
        transfer.info.checkLibraryCanMove(transfer.dataset, transfer.writing);
        Region slab = requireNonNull(transfer.slab);
        var pace = new Pace(transfer);
        long budget = pace.hasListener() ? Pace.REPORT_BYTES : CALL_BYTES;
        Iterator<List<Region>> pieces = transfer.bytes() <= budget
                ? List.of(List.of(slab)).iterator()
                : Grid.pieces(
                        slab, Grid.cells(slab, transfer.unit(), Math.ceilDiv(budget, transfer.bufferType.size())));
        while (pieces.hasNext()) {
            for (Region region : pieces.next()) {
                pace.begin(region.elementCount());
                move(transfer, region);
            }
            pace.report();
        }
    }

    private static void move(Transfer transfer, Region region) {
        Port port = transfer.ports.getFirst();
        MemorySegment memory = port.segment.asSlice(port.offsetOf(region));
        transfer.callLibrary(
                () -> memorySpace(region.lengths(), port.strides, transfer.bufferType.size()),
                // libhdf5 maps "all" to chunks with less work than an equal slab.
                region.elementCount() == transfer.info.shape().elementCount() ? H5S::selectAll : region::selectIn,
                memory,
                transfer.writing);
    }

    /** Keeps the shape of the file's selection, without which libhdf5 maps chunks element by element. */
    private static Id memorySpace(long[] lengths, long[] strides, long elementSize) {
        if (Strides.isDense(lengths, strides, elementSize)) {
            return H5S.create(Shape.of(lengths));
        }
        Strides.MemorySlab slab = Strides.hyperslab(lengths, strides, elementSize);
        long[] extents = new long[lengths.length];
        long[] steps = new long[lengths.length];
        long[] ones = new long[lengths.length];
        Arrays.setAll(extents, slab::extent);
        Arrays.setAll(steps, slab::stride);
        Arrays.fill(ones, 1);
        Id space = H5S.create(Shape.of(extents));
        return space.configure(_ -> H5S.selectSlab(space, new long[lengths.length], steps, lengths, ones));
    }
}
