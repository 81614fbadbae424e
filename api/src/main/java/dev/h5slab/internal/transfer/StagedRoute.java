package dev.h5slab.internal.transfer;

import dev.h5slab.internal.convert.MisfitException;
import dev.h5slab.internal.lib.H5D;
import dev.h5slab.internal.lib.H5S;
import dev.h5slab.internal.lib.Id;
import dev.h5slab.internal.memory.Buffer;
import dev.h5slab.internal.memory.Strides;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Storage;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;

/** Lets libhdf5 read or write a bounded buffer in the stored type, and converts between that and the views. */
final class StagedRoute {
    /** About the size of a core's cache, so that the second copy is cheap. */
    private static final long BUFFER_BYTES = 1 << 20;
    /** From this many elements on, a run is better a slab of its own than a list of points. */
    private static final long LONG_RUN = 64;

    private final Transfer transfer;
    private final Buffer buffer;
    private final long elementSize;
    private final boolean readsFirst;
    private final boolean hasGaps;

    private StagedRoute(Transfer transfer, Buffer buffer) {
        this.transfer = transfer;
        this.buffer = buffer;
        elementSize = transfer.bufferType.size();
        readsFirst = !transfer.writing || !transfer.setsEveryMember();
        hasGaps = transfer.writing && transfer.info.hasGaps();
    }

    static void run(Transfer transfer) {
        transfer.info.checkLibraryCanMove(transfer.dataset, transfer.writing);
        var pace = new Pace(transfer);
        long budget = Math.ceilDiv(BUFFER_BYTES, transfer.bufferType.size());
        try (Buffer buffer = Buffer.take(0)) {
            var route = new StagedRoute(transfer, buffer);
            Region slab = transfer.slab;
            if (slab == null) {
                Grid.forEachBatch(transfer.selection, Grid.WHOLE, budget, runs -> {
                    pace.begin(Grid.elementCount(runs));
                    route.moveRuns(runs);
                    pace.report();
                });
                return;
            }
            // An unfiltered chunk may be cut anywhere, and may be far larger than the buffer should be.
            long[] unit = transfer.unit();
            if (transfer.info.storage().filters().isEmpty() && Strides.product(unit) > budget) {
                Arrays.fill(unit, 1);
            }
            Grid.pieces(slab, Grid.cells(slab, unit, budget)).forEachRemaining(piece -> {
                pace.begin(Grid.elementCount(piece));
                piece.forEach(route::moveSlab);
                pace.report();
            });
        }
    }

    private void moveSlab(Region region) {
        move(List.of(region), Shape.of(region.lengths()), region::selectIn);
    }

    private void moveRuns(List<Region> runs) {
        int from = 0;
        for (int i = 0; i < runs.size(); i++) {
            if (runs.get(i).elementCount() >= LONG_RUN) {
                movePoints(runs.subList(from, i));
                moveSlab(runs.get(i));
                from = i + 1;
            }
        }
        movePoints(runs.subList(from, runs.size()));
    }

    private void movePoints(List<Region> runs) {
        if (runs.isEmpty()) {
            return;
        }
        long count = Grid.elementCount(runs);
        try (Buffer points = Buffer.take(count * transfer.lengths.length * Long.BYTES)) {
            long filled = 0;
            for (Region run : runs) {
                filled = H5S.putPoints(points.segment(), filled, run.start, run.elementCount());
            }
            move(runs, Shape.of(count), space -> H5S.selectPoints(space, count, points.segment()));
        }
    }

    private void move(List<Region> regions, Shape shape, Consumer<Id> select) {
        MemorySegment elements = buffer.resize(shape.elementCount() * elementSize);
        if (readsFirst ? transfer.info.mayLeaveHoles() : hasGaps) {
            transfer.info.prefill(elements);
        }
        if (readsFirst && !isUnwritten()) {
            transfer.callLibrary(() -> H5S.create(shape), select, elements, false);
        }
        long offset = 0;
        for (Region region : regions) {
            for (Port port : transfer.ports) {
                try {
                    port.moveDense(region, elements.asSlice(offset), elementSize);
                } catch (MisfitException found) {
                    transfer.misfit(found, region);
                }
            }
            offset += region.elementCount() * elementSize;
        }
        if (transfer.writing) {
            transfer.callLibrary(() -> H5S.create(shape), select, elements, true);
        }
    }

    /** libhdf5 refuses to read a dataset that has neither data nor a fill value. */
    private boolean isUnwritten() {
        Storage.Layout layout = transfer.info.storage().layout();
        return transfer.info.mayLeaveHoles()
                && layout == Storage.Layout.CONTIGUOUS
                && transfer.dataset.use(object -> H5D.storedBytes(object.id()) == 0);
    }
}
