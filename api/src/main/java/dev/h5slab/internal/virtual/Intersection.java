package dev.h5slab.internal.virtual;

import dev.h5slab.internal.grid.Footprint;
import dev.h5slab.internal.grid.Grid;
import dev.h5slab.internal.grid.Region;
import dev.h5slab.internal.memory.Strides;
import dev.h5slab.space.Shape;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The elements of a request that one mapping supplies. Where the source and the target have the same shape, they are
 * translated axis by axis into a few slabs of the source. All else is translated run by run.
 */
public final class Intersection {
    private static final int RUNS_PER_PART = 1 << 15;
    /** Slabs with fewer elements than this cost more, as transfers of their own, than their runs would. */
    private static final long SMALL_SLAB = 4096;

    private static final long FEW_SLABS = 16;

    /** Indexes along one axis: where they start and step in the request, and in the source. */
    private record Stretch(long index, long indexStep, long start, long stride, long count) {}

    private final SourceMapping mapping;
    private final List<Region> regions;
    private final boolean slabs;
    private long count;

    Intersection(SourceMapping mapping, List<Region> regions, boolean slabs) {
        this.mapping = mapping;
        this.regions = regions;
        this.slabs = slabs;
        for (Region region : regions) {
            if (slabs && mapping.target instanceof SlabNumbering) {
                count += countShared(region);
            } else {
                forEachRun(
                        region,
                        run -> mapping.target.forEachOverlap(
                                run.start, run.elementCount(), (_, _, length) -> count += length));
            }
        }
    }

    public SourceMapping mapping() {
        return mapping;
    }

    /** The number of elements, whether or not the source has them. */
    public long count() {
        return count;
    }

    private long countShared(Region region) {
        AxisPattern[] asked = AxisPattern.of(region);
        long product = 1;
        for (int axis = 0; axis < asked.length && product > 0; axis++) {
            product *= asked[axis].countShared(mapping.target.axes()[axis]);
        }
        return product;
    }

    /** Walks a region's runs, less those of a slab that lie outside the target's bounds. */
    private void forEachRun(Region region, Consumer<Region> runs) {
        if (!slabs) {
            runs.accept(region);
            return;
        }
        AxisPattern[] asked = AxisPattern.of(region);
        long[] low = new long[asked.length];
        long[] high = new long[asked.length];
        for (int axis = 0; axis < asked.length; axis++) {
            low[axis] = asked[axis].countBefore(mapping.target.axes()[axis].start());
            high[axis] = asked[axis].countBefore(mapping.target.axes()[axis].end());
        }
        for (Region near : region.cut(low, high)) {
            near.forEachRun(runs);
        }
    }

    /** Tells whether a source of this shape has all the elements. */
    public boolean isWithin(Shape shape, Shape maxShape) {
        if (mapping.source(shape, maxShape).fitsWithin(shape)) {
            return true;
        }
        long[] present = {0};
        forEachPart(shape, maxShape, part -> present[0] += part.footprint().elementCount());
        return present[0] == count;
    }

    /** Walks the elements that a source of this shape has. A part is good only during its call. */
    public void forEachPart(Shape shape, Shape maxShape, Consumer<Part> parts) {
        if (!shape.isNull()) {
            forEachPart(mapping.source(shape, maxShape), shape, parts);
        }
    }

    /** Walks all the elements, as parts of the virtual dataset itself, which has this shape. */
    public void forEachOwnPart(Shape shape, Consumer<Part> parts) {
        forEachPart(mapping.target, shape, parts);
    }

    private void forEachPart(Numbering source, Shape shape, Consumer<Part> parts) {
        int[] axes = slabs && mapping.target instanceof SlabNumbering target && source instanceof SlabNumbering slab
                ? pair(target, slab)
                : null;
        var runs = new ArrayList<Region>();
        for (Region region : regions) {
            if (axes == null || !translateByAxis(region, source.axes(), shape, axes, parts)) {
                forEachRun(region, run -> translate(run, source, shape, runs, parts));
            }
        }
        if (!runs.isEmpty()) {
            parts.accept(Part.ofRuns(runs));
        }
    }

    /** The target's axis for each of the source's, passing over those of length 1, or null if the shapes differ. */
    private static int @Nullable [] pair(SlabNumbering target, SlabNumbering source) {
        if (!target.shape().squeeze().equals(source.shape().squeeze())) {
            return null;
        }
        int[] axes = new int[source.axes().length];
        int next = 0;
        for (int axis = 0; axis < axes.length; axis++) {
            while (next < target.axes().length && target.axes()[next].length() == 1) {
                next++;
            }
            axes[axis] = source.axes()[axis].length() == 1 ? -1 : next++;
        }
        return axes;
    }

    /** Returns false, and passes nothing on, if the region would fall into too many small slabs. */
    private boolean translateByAxis(
            Region region, AxisPattern[] source, Shape shape, int[] axes, Consumer<Part> parts) {
        AxisPattern[] asked = AxisPattern.of(region);
        AxisPattern[] target = mapping.target.axes();
        long[] first = region.first.clone();
        for (int axis = 0; axis < asked.length; axis++) {
            if (target[axis].length() == 1) {
                long number = asked[axis].numberOf(target[axis].start());
                if (number < 0) {
                    return true;
                }
                first[axis] += number;
            }
        }
        long room = Math.max(FEW_SLABS, count / SMALL_SLAB);
        var stretches = new ArrayList<List<Stretch>>();
        for (int axis = 0; axis < source.length; axis++) {
            var along = new ArrayList<Stretch>();
            long present = source[axis].countBefore(shape.length(axis));
            if (axes[axis] < 0 && present > 0) {
                along.add(new Stretch(0, 0, source[axis].start(), 1, 1));
            } else if (axes[axis] >= 0
                    && !collect(asked[axes[axis]], target[axes[axis]], source[axis], present, along, room)) {
                return false;
            }
            if (along.isEmpty()) {
                return true;
            }
            room /= along.size();
            stretches.add(along);
        }
        long[] sizes = new long[source.length];
        Arrays.setAll(sizes, axis -> stretches.get(axis).size());
        for (long number = 0; number < Strides.product(sizes); number++) {
            parts.accept(slab(stretches, Strides.unravel(number, sizes), first.clone(), axes));
        }
        return true;
    }

    private static boolean collect(
            AxisPattern asked, AxisPattern target, AxisPattern source, long present, List<Stretch> found, long room) {
        return asked.forEachShared(target, (index, indexStep, number, step, shared) -> {
            long total = Math.min(shared, Math.ceilDiv(Math.max(0, present - number), step));
            for (long done = 0, length; done < total && found.size() <= room; done += length) {
                long at = number + done * step;
                length = source.block() == 1 ? total : Math.min(total - done, Math.ceilDiv(source.runFrom(at), step));
                long stride = length == 1 ? 1 : (source.block() == 1 ? source.stride() : 1) * step;
                found.add(new Stretch(index + done * indexStep, indexStep, source.coordinate(at), stride, length));
            }
            return found.size() <= room;
        });
    }

    private static Part slab(List<List<Stretch>> stretches, long[] choice, long[] first, int[] axes) {
        int rank = axes.length;
        var slab = new Region(new long[rank], new long[rank], new long[rank], Grid.ones(rank), new long[rank]);
        long[] steps = new long[rank];
        for (int axis = 0; axis < rank; axis++) {
            Stretch stretch = stretches.get(axis).get((int) choice[axis]);
            slab.start[axis] = stretch.start();
            slab.stride[axis] = stretch.stride();
            slab.count[axis] = stretch.count();
            steps[axis] = stretch.indexStep();
            if (axes[axis] >= 0) {
                first[axes[axis]] += stretch.index();
            }
        }
        return new Part(Footprint.of(slab), first, axes, steps);
    }

    private void translate(Region run, Numbering source, Shape shape, List<Region> runs, Consumer<Part> parts) {
        mapping.target.forEachOverlap(run.start, run.elementCount(), (skipped, number, length) -> {
            long[] next = run.subRun(skipped, length).first.clone();
            if (shape.rank() == 0) {
                parts.accept(slab(List.of(), new long[0], next, new int[0]));
                return;
            }
            source.forEachRun(number, length, (start, neighbours) -> {
                long present = present(start, neighbours, shape);
                if (present > 0) {
                    runs.add(Region.run(start, present, next.clone()));
                }
                next[next.length - 1] += neighbours;
                if (runs.size() == RUNS_PER_PART) {
                    parts.accept(Part.ofRuns(runs));
                    runs.clear();
                }
            });
        });
    }

    /** How many of the neighbours that start here lie within a shape. */
    private static long present(long[] start, long neighbours, Shape shape) {
        int last = start.length - 1;
        for (int axis = 0; axis < last; axis++) {
            if (start[axis] >= shape.length(axis)) {
                return 0;
            }
        }
        return Math.min(neighbours, shape.length(last) - start[last]);
    }
}
