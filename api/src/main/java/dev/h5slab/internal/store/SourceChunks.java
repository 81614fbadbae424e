package dev.h5slab.internal.store;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.virtual.VirtualLayout;
import dev.h5slab.space.Shape;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;

/** Guesses the chunks behind a virtual dataset, so that work can be cut along them. No value may depend on it. */
public final class SourceChunks {
    private SourceChunks() {}

    /** Takes a {@code Dataset}, and returns the chunk of its first source, matched to its axes from the last. */
    public static Optional<Shape> guess(Object dataset) {
        StoredDataset stored = DatasetAccess.of(dataset);
        VirtualLayout layout = stored.info().virtual();
        if (layout == null || layout.mappings().isEmpty()) {
            return Optional.empty();
        }
        try {
            return Optional.ofNullable(new VirtualSources(stored, List.of())
                            .find(layout.mappings().getFirst(), false))
                    .flatMap(source -> source.info().storage().chunkShape())
                    .map(chunk -> withRank(chunk, layout.shape().rank()));
        } catch (Hdf5Exception unreadable) {
            // Only a read that needs this source may fail for it.
            return Optional.empty();
        }
    }

    private static Shape withRank(Shape chunk, int rank) {
        long[] lengths = new long[rank];
        int extra = chunk.rank() - rank;
        Arrays.setAll(lengths, axis -> axis + extra < 0 ? 1 : chunk.length(axis + extra));
        return Shape.of(lengths);
    }
}
