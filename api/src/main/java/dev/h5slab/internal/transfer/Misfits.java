package dev.h5slab.internal.transfer;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.convert.MisfitException;
import dev.h5slab.internal.grid.Region;
import dev.h5slab.internal.memory.Strides;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** The first value of a transfer that does not fit, whichever thread finds it and when. */
final class Misfits {
    private long @Nullable [] firstIndex;
    private @Nullable Hdf5Exception first;

    synchronized void add(MisfitException found, Region region) {
        long[] position = Strides.unravel(found.index(), region.lengths());
        long[] index = region.indexOf(position);
        if (firstIndex == null || Arrays.compare(index, firstIndex) < 0) {
            Arrays.setAll(position, axis -> region.coordinate(axis, position[axis]));
            firstIndex = index;
            first = found.at(position);
        }
    }

    synchronized void throwFirst() {
        if (first != null) {
            throw first;
        }
    }
}
