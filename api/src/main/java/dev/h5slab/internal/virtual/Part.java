package dev.h5slab.internal.virtual;

import dev.h5slab.internal.grid.Footprint;
import dev.h5slab.internal.grid.Region;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Elements of a source, and where they belong in a transfer of the virtual dataset.
 *
 * @param first for a slab, the index within that transfer of its first element. Null for runs, which hold their own.
 * @param axes for each axis of a slab, the virtual dataset's axis along which it runs, or -1 if it has one index
 * @param steps how many of the transfer's indexes it steps along that axis
 */
@SuppressWarnings("ArrayRecordComponent") // never changed or compared
public record Part(Footprint footprint, long @Nullable [] first, int[] axes, long[] steps) {
    static Part ofRuns(List<Region> runs) {
        int rank = runs.getFirst().rank();
        return new Part(Footprint.ofRuns(runs), null, new int[rank], new long[rank]);
    }
}
