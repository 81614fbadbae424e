package dev.h5slab.image;

import static dev.h5slab.image.AxisPosition.BORDER;
import static dev.h5slab.image.Resampling.SHARE;

import dev.h5slab.Hdf5File;
import dev.h5slab.internal.exec.ParallelLoop;
import dev.h5slab.internal.memory.Buffer;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.TransferOptions;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * Resamples a stored image, one batch of the target's pixels at a time. It lists the samples that need each block of
 * the source, reads each such block once, and keeps just the taps. So neither memory nor the number of times that a
 * chunk is decoded depends on the map.
 */
final class StoredTaps {
    /** The taps of a batch, and the lists of their samples, take at most about this much. */
    private static final long BATCH_BYTES = 64 << 20;

    /** A batch ends early once it needs this many blocks. */
    private static final int MAX_BLOCKS = 1 << 16;

    /** Smaller chunks are read several at a time. */
    private static final long BLOCK_BYTES = 32 << 10;

    private final Resampling job;
    private final StoredImage source;
    private final long[] block;

    /** The number of the batch's first pixel. */
    private final long first;

    /** A row for each tap, with a pixel for each sample of the batch. */
    private final Image kept;

    private final Map<BlockKey, List<Samples>> needed = new TreeMap<>();

    private StoredTaps(Resampling job, StoredImage source, long[] block, long first, Image kept) {
        this.job = job;
        this.source = source;
        this.block = block;
        this.first = first;
        this.kept = kept;
    }

    static void resample(StoredImage source, Resampling job) {
        TransferOptions options = source.dataset().options();
        var workers = new Workers(options);
        Hdf5File file = source.dataset().file();
        boolean remote = file.location().isEmpty() && !file.isWritable();
        Workers readers = remote ? workers.widened(file.options().connections()) : workers;
        StoredImage quiet = source.with(forOneBlock(options));
        long[] block = blockShape(source);
        long total = job.target().shape().elementCount();
        long sampleBytes = job.tapCount() * job.format().pixelSize();
        int batch = (int) Math.min(
                Math.min(total, Resampling.BATCH), BATCH_BYTES / (sampleBytes + (long) job.tapCount() * Integer.BYTES));
        try (Buffer buffer = Buffer.take(batch * sampleBytes)) {
            Image kept = Image.over(buffer, ImageKind.IMAGE_2D, job.format(), Shape.of(job.tapCount(), batch));
            for (long done = 0; done < total; ) {
                var taps = new StoredTaps(job, quiet, block, done, kept);
                int count = taps.list(workers, (int) Math.min(batch, total - done));
                taps.read(readers);
                job.fill(workers, () -> taps.new Kept(), done, count);
                done += count;
                if (options.progress().isPresent()) {
                    options.progress().get().update(done, total);
                }
            }
        }
    }

    /** Each block has a thread already, which must not call the listener. */
    private static TransferOptions forOneBlock(TransferOptions options) {
        TransferOptions own = TransferOptions.defaults().withParallelism(1).withOverflow(options.overflow());
        return options.route().map(own::withRoute).orElse(own);
    }

    /**
     * Without chunks a block lies in one plane. A virtual dataset's sources may be chunked in planes or in cubes, and
     * the chunk cache serves both if such blocks are read plane by plane.
     */
    private static long[] blockShape(StoredImage source) {
        long[] extent = BlockShape.xFirst(source.shape());
        if (source.chunkShape().isEmpty()) {
            extent[2] = 1;
        }
        return BlockShape.grow(
                BlockShape.ofChunk(source),
                extent,
                BLOCK_BYTES / source.format().pixelSize());
    }

    private final class Kept implements Resampling.TapSource {
        private final ViewPixels pixels = kept.pixels();
        private long sample;

        @Override
        public void begin(Taps taps, long pixel, int count) {
            sample = pixel - first;
        }

        @Override
        public void load(int tap, int element, int[] bits, int count) {
            pixels.loadRow(sample, tap, 0, element, bits, 0, count);
        }
    }

    /** Finds the blocks that up to {@code most} samples need, and returns for how many it did. */
    private int list(Workers workers, int most) {
        int count = 0;
        while (count < most && needed.size() < MAX_BLOCKS) {
            int from = count;
            int end = Math.min(most, from + 16 * SHARE);
            workers.run(Math.ceilDiv(end - from, SHARE), () -> new Lister(from, end));
            count = end;
        }
        return count;
    }

    private void read(Workers workers) {
        List<List<Samples>> blocks = new ArrayList<>(needed.values());
        workers.run(blocks.size(), () -> new Reader(blocks));
    }

    /** Some samples that have a tap in one block, and the box around those taps. */
    private static final class Samples {
        final long[] low = {Long.MAX_VALUE, Long.MAX_VALUE, Long.MAX_VALUE};
        final long[] high = new long[3];
        int[] numbers = new int[8];
        int count;

        void add(int sample, long x, long y, long z) {
            if (count == 0 || numbers[count - 1] != sample) {
                numbers = count < numbers.length ? numbers : Arrays.copyOf(numbers, 2 * count);
                numbers[count++] = sample;
            }
            include(0, x, x);
            include(1, y, y);
            include(2, z, z);
        }

        void include(int axis, long from, long to) {
            low[axis] = Math.min(low[axis], from);
            high[axis] = Math.max(high[axis], to);
        }
    }

    private final class Lister implements ParallelLoop.Worker<Integer> {
        private final Taps taps = new Taps(job);
        private final Map<BlockKey, Samples> found = new HashMap<>();
        private final int from;
        private final int end;

        /** For each tap, the block in which it last lay. */
        private final BlockKey[] keys = new BlockKey[taps.count()];

        private final @Nullable Samples[] recent = new Samples[taps.count()];

        Lister(int from, int end) {
            this.from = from;
            this.end = end;
            Arrays.setAll(keys, _ -> new BlockKey());
        }

        @Override
        public void accept(Integer share) {
            int sample = from + share * SHARE;
            int last = Math.min(end, sample + SHARE);
            while (sample < last) {
                int count = job.place(taps, 0, first + sample, Math.min(PixelRows.LENGTH, last - sample));
                taps.resolve(count);
                for (int i = 0; i < count; i++) {
                    add(i, sample++);
                }
            }
        }

        private void add(int i, int sample) {
            for (int tap = 0; tap < keys.length; tap++) {
                long x = taps.indexes(tap, 0)[i];
                long y = taps.indexes(tap, 1)[i];
                long z = taps.indexes(tap, 2)[i];
                if (x != BORDER && y != BORDER && z != BORDER) {
                    samplesAt(tap, x, y, z).add(sample, x, y, z);
                }
            }
        }

        private Samples samplesAt(int tap, long x, long y, long z) {
            Samples samples = recent[tap];
            if (samples == null || !keys[tap].holds(x, y, z, block)) {
                samples = found.get(keys[tap].moveTo(x, y, z, block));
                if (samples == null) {
                    samples = new Samples();
                    found.put(new BlockKey().moveTo(x, y, z, block), samples);
                }
                recent[tap] = samples;
            }
            return samples;
        }

        @Override
        public void close() {
            synchronized (needed) {
                found.forEach((key, samples) ->
                        needed.computeIfAbsent(key, _ -> new ArrayList<>(2)).add(samples));
            }
        }
    }

    private final class Reader implements ParallelLoop.Worker<Integer> {
        private final Taps taps = new Taps(job);
        private final Buffer buffer = Buffer.take(0);
        private final ViewPixels into = kept.pixels();
        private final int[] elements = new int[4];
        private final List<List<Samples>> blocks;

        Reader(List<List<Samples>> blocks) {
            this.blocks = blocks;
        }

        @Override
        public void accept(Integer number) {
            var box = new Samples();
            for (Samples samples : blocks.get(number)) {
                for (int axis = 0; axis < 3; axis++) {
                    box.include(axis, samples.low[axis], samples.high[axis]);
                }
            }
            Slice[] slices = new Slice[job.kind().rank()];
            for (int k = 0; k < slices.length; k++) {
                slices[slices.length - 1 - k] = Slice.range(box.low[k], box.high[k] + 1);
            }
            Selection region = Selection.of(slices);
            Image pixels = Image.over(buffer, job.kind(), job.format(), region.shape());
            source.read(region, pixels);
            for (Samples samples : blocks.get(number)) {
                for (int done = 0; done < samples.count; done += PixelRows.LENGTH) {
                    int count = Math.min(PixelRows.LENGTH, samples.count - done);
                    locate(samples.numbers, done, count);
                    for (int tap = 0; tap < taps.count(); tap++) {
                        keep(pixels.pixels(), box, tap, samples.numbers, done, count);
                    }
                }
            }
        }

        private void locate(int[] numbers, int from, int count) {
            for (int i = 0; i < count; ) {
                int neighbours = 1;
                while (i + neighbours < count && numbers[from + i + neighbours] == numbers[from + i] + neighbours) {
                    neighbours++;
                }
                i += job.place(taps, i, first + numbers[from + i], neighbours);
            }
            taps.resolve(count);
        }

        private void keep(ViewPixels pixels, Samples box, int tap, int[] numbers, int from, int count) {
            long[] x = taps.indexes(tap, 0);
            long[] y = taps.indexes(tap, 1);
            long[] z = taps.indexes(tap, 2);
            long[] low = box.low;
            long[] high = box.high;
            for (int i = 0; i < count; i++) {
                if (x[i] >= low[0]
                        && x[i] <= high[0]
                        && y[i] >= low[1]
                        && y[i] <= high[1]
                        && z[i] >= low[2]
                        && z[i] <= high[2]) {
                    pixels.load(x[i] - low[0], y[i] - low[1], z[i] - low[2], elements);
                    into.store(numbers[from + i], tap, 0, elements);
                }
            }
        }

        @Override
        public void close() {
            buffer.close();
        }
    }
}
