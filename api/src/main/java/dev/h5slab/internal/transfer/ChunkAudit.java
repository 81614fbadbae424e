package dev.h5slab.internal.transfer;

import dev.h5slab.internal.codec.Workspace;
import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.memory.Buffer;
import dev.h5slab.internal.store.DatasetInfo;
import dev.h5slab.internal.store.StoredDataset;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.LongStream;

/**
 * Decodes chunks before libhdf5 does. Before 2.0 it runs past the end of one that decodes to too few bytes, and no
 * version says which chunk it failed on.
 */
public final class ChunkAudit {
    private static final int MOST_REMEMBERED = 4096;

    private ChunkAudit() {}

    /** Checks the chunks that a new shape cuts through, which libhdf5 will rewrite. */
    public static void checkCut(ObjectHandle dataset, Shape resized) {
        DatasetInfo info = new StoredDataset(dataset).info();
        for (int axis = 0; applies(info) && axis < resized.rank(); axis++) {
            if (resized.length(axis) < info.shape().length(axis)) {
                checkEnd(dataset, axis, resized.length(axis));
            }
        }
    }

    /** Checks the chunks that the first {@code length} indexes of an axis fill only in part. */
    public static void checkEnd(ObjectHandle dataset, int axis, long length) {
        DatasetInfo info = new StoredDataset(dataset).info();
        if (applies(info) && length % info.storage().chunkShape().orElseThrow().length(axis) != 0) {
            check(
                    dataset,
                    info,
                    Selection.along(axis, Slice.range(length - 1, length)).within(info.shape()));
        }
    }

    /** Throws for the first damaged chunk that holds a selected element. */
    static void check(ObjectHandle dataset, DatasetInfo info, Selection selection) {
        if (!applies(info) || selection.elementCount() == 0) {
            return;
        }
        long[] chunk = info.storage().chunkShape().orElseThrow().toArray();
        Set<List<Long>> sound = new StoredDataset(dataset).soundChunks();
        Consumer<List<Region>> audit = piece -> {
            long[] origin = Grid.origin(piece.getFirst(), chunk);
            List<Long> key = LongStream.of(origin).boxed().toList();
            if (!sound.contains(key)) {
                decode(dataset, info, origin);
                if (sound.size() >= MOST_REMEMBERED) {
                    sound.clear();
                }
                sound.add(key);
            }
        };
        List<Slice> slices = selection.slices().orElse(null);
        if (slices != null) {
            Grid.pieces(Region.of(slices), chunk).forEachRemaining(audit);
        } else {
            Grid.forEachBatch(
                    selection,
                    chunk[chunk.length - 1],
                    Grid.WHOLE,
                    runs -> Grid.group(runs, chunk).forEachRemaining(audit));
        }
    }

    private static boolean applies(DatasetInfo info) {
        return info.pipeline() != null && !info.storage().filters().isEmpty();
    }

    private static void decode(ObjectHandle dataset, DatasetInfo info, long[] origin) {
        try (Buffer stored = Buffer.take(0);
                Buffer decoded = Buffer.take(0);
                Workspace workspace = Workspace.take()) {
            new Chunks(dataset, info).load(origin, () -> decoded.resize(info.chunkBytes()), stored, workspace);
        }
    }
}
