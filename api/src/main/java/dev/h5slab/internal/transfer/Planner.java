package dev.h5slab.internal.transfer;

import dev.h5slab.internal.file.OpenFile;
import dev.h5slab.internal.memory.Strides;
import dev.h5slab.storage.Plan;
import dev.h5slab.storage.Route;
import dev.h5slab.storage.Storage;
import org.jspecify.annotations.Nullable;

/** Chooses the route of a transfer. */
final class Planner {
    /** Below this length, libhdf5 spends more on each run than on its bytes. */
    private static final long SHORT_RUN = 512;
    /** A system call costs about as much as copying this much. */
    private static final long CALL_COST = 4096;

    static final long SMALL_READ = 256 << 10;

    private Planner() {}

    static Plan plan(Transfer transfer) {
        if (transfer.elementCount == 0) {
            return new Plan(Route.STAGED, "nothing is selected");
        }
        Route forced = transfer.options.route().orElse(null);
        if (forced != null) {
            String obstacle = switch (forced) {
                case HYPERSLAB -> hyperslabObstacle(transfer);
                case CHUNKS -> chunksObstacle(transfer);
                case MAPPED -> MappedRoute.obstacle(transfer);
                case STAGED -> null;
            };
            if (obstacle != null) {
                throw new IllegalArgumentException("The route " + forced + " is not possible: " + obstacle);
            }
            return new Plan(forced, "the caller chose it");
        }
        if (transfer.info.pipeline() != null) {
            String gain = chunksGain(transfer);
            if (gain != null) {
                return new Plan(Route.CHUNKS, gain);
            }
        } else if (transfer.info.offset() >= 0) {
            String gain = mappingGain(transfer);
            if (gain != null && MappedRoute.obstacle(transfer) == null) {
                return new Plan(Route.MAPPED, gain);
            }
        }
        String obstacle = hyperslabObstacle(transfer);
        return obstacle == null
                ? new Plan(Route.HYPERSLAB, "the view is one memory hyperslab of the stored type")
                : new Plan(Route.STAGED, obstacle);
    }

    private static @Nullable String hyperslabObstacle(Transfer transfer) {
        Port port = transfer.ports.getFirst();
        if (!transfer.isIdentity()) {
            return "the elements are converted";
        }
        if (transfer.slab == null) {
            return "the selection is not one slab";
        }
        if (!transfer.writing && transfer.info.mayLeaveHoles()) {
            return "libhdf5 may skip the elements that were never written";
        }
        if (port.mapping != null) {
            return "the view is of a mapped file, whose truncation would crash libhdf5";
        }
        return Strides.hyperslabObstacle(port.segment, transfer.lengths, port.strides, transfer.bufferType.size());
    }

    private static @Nullable String chunksObstacle(Transfer transfer) {
        if (transfer.info.storage().layout() != Storage.Layout.CHUNKED) {
            return "the dataset is not chunked";
        }
        return transfer.info.pipeline() == null ? "only libhdf5 can decode these chunks" : null;
    }

    private static @Nullable String mappingGain(Transfer transfer) {
        boolean small = transfer.bytes() < SMALL_READ;
        if (small) {
            // Mapping a file costs more than one small read, and pays only where more are likely.
            return transfer.elementCount < transfer.info.shape().elementCount() ? "the read is small" : null;
        }
        if (!transfer.isIdentity()) {
            return "the elements are converted";
        }
        return runBytes(transfer, transfer.info.shape().toArray()) < 16 * CALL_COST ? "the read is strided" : null;
    }

    private static @Nullable String chunksGain(Transfer transfer) {
        long chunkBytes = transfer.info.chunkBytes();
        double touched = touchedBytes(transfer);
        long nativeCache = OpenFile.nativeChunkCache(transfer.dataset.file().options());
        boolean sparse = 2.0 * transfer.bytes() < touched;
        if (!transfer.info.storage().filters().isEmpty()) {
            // libhdf5 keeps a changed chunk decoded, and so compresses it once for many small writes.
            return transfer.writing && sparse && touched <= nativeCache ? null : "the chunks are filtered";
        }
        long run = runBytes(transfer, transfer.unit());
        if (sparse && (transfer.writing || chunkBytes > nativeCache)) {
            double cost = transfer.bytes() * (1 + (double) CALL_COST / run);
            if (touched <= nativeCache || 2 * cost < touched) {
                return null;
            }
        }
        if (!transfer.isIdentity()) {
            return "the elements are converted";
        }
        if (run < SHORT_RUN || transfer.slab == null || !isDenseAlongLastAxis(transfer)) {
            return "the elements are finely strided";
        }
        return null;
    }

    private static boolean isDenseAlongLastAxis(Transfer transfer) {
        int axis = transfer.lengths.length - 1;
        while (axis > 0 && transfer.lengths[axis] == 1) {
            axis--;
        }
        return transfer.lengths[axis] == 1 || transfer.ports.getFirst().strides[axis] == transfer.bufferType.size();
    }

    /** The bytes of the chunks that hold a selected element, at the most. */
    static double touchedBytes(Transfer transfer) {
        long[] chunk = transfer.unit();
        Region slab = transfer.slab;
        double chunks = 1;
        for (int axis = 0; axis < chunk.length; axis++) {
            chunks *= slab == null
                    ? Math.ceilDiv(transfer.info.shape().length(axis), chunk[axis])
                    : Math.min(
                            slab.length(axis),
                            slab.coordinate(axis, slab.length(axis) - 1) / chunk[axis]
                                    - slab.start[axis] / chunk[axis]
                                    + 1);
        }
        return Math.min(chunks, (double) transfer.elementCount) * transfer.info.chunkBytes();
    }

    /** The length of the selected stretches within a box of these lengths. */
    private static long runBytes(Transfer transfer, long[] box) {
        Region slab = transfer.slab;
        long run = transfer.bufferType.size();
        for (int axis = box.length - 1; slab != null && axis >= 0; axis--) {
            long neighbours = slab.stride[axis] == 1 ? slab.count[axis] : slab.block[axis];
            run *= Math.min(neighbours, box[axis]);
            if (neighbours < box[axis]) {
                break;
            }
        }
        return run;
    }
}
