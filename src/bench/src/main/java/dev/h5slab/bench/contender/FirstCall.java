package dev.h5slab.bench.contender;

import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.bench.job.Digests;
import dev.h5slab.bench.job.Element;
import dev.h5slab.bench.job.Job;
import dev.h5slab.bench.job.Region;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Slice;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;

/**
 * Times h5slab's first read in a new JVM: FirstCall FILE ELEMENT STEP. It prints the milliseconds and a
 * digest. Until then it runs no lambda, stream or other code of the harness that would warm the JVM for h5slab.
 */
public final class FirstCall {
    private FirstCall() {}

    public static void main(String[] arguments) {
        Element element = Element.valueOf(arguments[1]);
        int step = Integer.parseInt(arguments[2]);
        try (var file = Hdf5File.open(Path.of(arguments[0]));
                var arena = Arena.ofConfined()) {
            Dataset dataset = file.dataset(Job.DATASET);
            long[] lengths = dataset.shape().toArray();
            for (int axis = 1; axis < lengths.length; axis++) {
                lengths[axis] = Math.ceilDiv(lengths[axis], step);
            }
            Region region = Region.dense(element, lengths);
            // Zeroed, and so touched.
            MemorySegment memory = arena.allocate(region.byteSize(), 64);
            View target = H5slabContender.view(memory, region);

            long start = System.nanoTime();
            Slice sparse = Slice.all().step(step);
            dataset.read(step == 1 ? Selection.all() : Selection.of(Slice.all(), sparse, sparse), target);
            long nanos = System.nanoTime() - start;

            System.out.println(nanos / 1e6 + "\t" + Digests.of(memory, element));
        }
    }
}
