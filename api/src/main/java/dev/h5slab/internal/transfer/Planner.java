package dev.h5slab.internal.transfer;

import dev.h5slab.internal.grid.Region;
import dev.h5slab.internal.lib.H5F;
import dev.h5slab.storage.Plan;
import dev.h5slab.storage.Route;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Chooses the route of a transfer. */
final class Planner {
    /** Below this length, libhdf5 spends more on each run than on its bytes. */
    private static final long SHORT_RUN = 512;
    /** A system call costs about as much as copying this much. */
    private static final long CALL_COST = 4096;

    private static final long SMALL_READ = 256 << 10;

    private Planner() {}

    static Plan plan(Request request, Context context) {
        if (request.footprint.elementCount() == 0) {
            return new Plan(Route.STAGED, "nothing is selected");
        }
        if (request.info.virtual() != null) {
            return new VirtualRoute(request, context).plan();
        }
        if (!request.bufferType.isViewable() || request.isOfValues()) {
            return new Plan(Route.STAGED, "the elements are Java values");
        }
        Route forced = request.options.route().orElse(null);
        if (forced != null) {
            String obstacle = TransferRoute.of(forced).obstacle(request);
            if (obstacle != null) {
                throw new IllegalArgumentException("The route " + forced + " is not possible: " + obstacle);
            }
            return new Plan(forced, "the caller chose it");
        }
        if (request.dataset.handle().file().source() != null) {
            for (Route route : List.of(Route.RANGES, Route.CHUNKS, Route.MAPPED)) {
                if (TransferRoute.of(route).obstacle(request) == null) {
                    return new Plan(route, "the file is on a byte source");
                }
            }
        } else if (request.info.pipeline() != null) {
            String gain = chunksGain(request);
            if (gain != null) {
                return new Plan(Route.CHUNKS, gain);
            }
        } else if (request.info.offset() >= 0) {
            String gain = mappingGain(request);
            if (gain != null && new MappedRoute().obstacle(request) == null) {
                return new Plan(Route.MAPPED, gain);
            }
        }
        String obstacle = new HyperslabRoute().obstacle(request);
        return obstacle == null
                ? new Plan(Route.HYPERSLAB, "the view is one memory hyperslab of the stored type")
                : new Plan(Route.STAGED, obstacle);
    }

    /** Mapping a file costs more than one small read, and pays only where more are likely. */
    static boolean isSmallPart(long bytes, long datasetBytes) {
        return bytes < Math.min(SMALL_READ, datasetBytes);
    }

    private static @Nullable String mappingGain(Request request) {
        if (request.bytes() < SMALL_READ) {
            long datasetBytes = request.info.shape().elementCount() * request.bufferType.size();
            return isSmallPart(request.bytes(), datasetBytes) ? "the read is small" : null;
        }
        if (request.identity(request.operands) == null) {
            return "the elements are converted";
        }
        return runBytes(request, request.info.shape().toArray()) < 16 * CALL_COST ? "the read is strided" : null;
    }

    private static @Nullable String chunksGain(Request request) {
        long chunkBytes = request.info.chunkBytes();
        double touched = touchedBytes(request);
        long nativeCache = H5F.chunkCacheBytes(request.dataset.handle().file().options());
        boolean sparse = 2.0 * request.bytes() < touched;
        if (!request.info.storage().filters().isEmpty()) {
            // libhdf5 keeps a changed chunk decoded, and so compresses it once for many small writes.
            return request.writing && sparse && touched <= nativeCache ? null : "the chunks are filtered";
        }
        long run = runBytes(request, request.info.chunk());
        if (sparse && (request.writing || chunkBytes > nativeCache)) {
            double cost = request.bytes() * (1 + (double) CALL_COST / run);
            if (touched <= nativeCache || 2 * cost < touched) {
                return null;
            }
        }
        if (request.identity(request.operands) == null) {
            return "the elements are converted";
        }
        if (run < SHORT_RUN || request.footprint.slab() == null || !isDenseAlongLastAxis(request)) {
            return "the elements are finely strided";
        }
        return null;
    }

    private static boolean isDenseAlongLastAxis(Request request) {
        long[] lengths = request.footprint.lengths(request.info.shape().rank());
        int axis = lengths.length - 1;
        while (axis > 0 && lengths[axis] == 1) {
            axis--;
        }
        return lengths[axis] == 1 || request.operands.getFirst().place.strides()[axis] == request.bufferType.size();
    }

    /** The bytes of the chunks that hold a selected element, at the most. */
    static double touchedBytes(Request request) {
        long[] chunk = request.info.chunk();
        Region slab = request.footprint.slab();
        double chunks = 1;
        for (int axis = 0; axis < chunk.length; axis++) {
            chunks *= slab == null
                    ? Math.ceilDiv(request.info.shape().length(axis), chunk[axis])
                    : Math.min(
                            slab.length(axis),
                            slab.coordinate(axis, slab.length(axis) - 1) / chunk[axis]
                                    - slab.start[axis] / chunk[axis]
                                    + 1);
        }
        return Math.min(chunks, (double) request.footprint.elementCount()) * request.info.chunkBytes();
    }

    /** The length of the selected stretches within a box of these lengths. */
    private static long runBytes(Request request, long[] box) {
        Region slab = request.footprint.slab();
        long run = request.bufferType.size();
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
