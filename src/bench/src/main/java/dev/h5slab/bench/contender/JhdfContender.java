package dev.h5slab.bench.contender;

import static java.util.Objects.requireNonNull;

import dev.h5slab.bench.job.Codec;
import dev.h5slab.bench.job.Digests;
import dev.h5slab.bench.job.Element;
import dev.h5slab.bench.job.Job;
import dev.h5slab.bench.job.Region;
import dev.h5slab.bench.job.Sources;
import dev.h5slab.bench.job.Trial;
import dev.h5slab.bench.job.UnableException;
import dev.h5slab.space.Shape;
import io.jhdf.HdfFile;
import io.jhdf.api.Dataset;
import io.jhdf.api.DatasetCreationOptions;
import io.jhdf.api.Group;
import io.jhdf.api.Node;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Does the jobs through jHDF. It returns arrays of its own, so a read ends there: the time to move them into the
 * caller's memory is not counted.
 */
final class JhdfContender implements Contender {
    @Override
    public Trial read(Job.Read job) {
        Region region = job.memory();
        if (job.input().codec() == Codec.ZSTD) {
            throw UnableException.unable("jHDF has no Zstandard filter");
        }
        if (region.isPitched()) {
            throw UnableException.unable("jHDF cannot read into the caller's memory");
        }
        Dataset dataset = open(job.input());
        Function<Object, String> digest = result -> digest(result, job);
        if (region.element() == Element.STRUCT) {
            return Trial.returning(dataset::getData, digest);
        }
        if (region.element() == Element.PRICE) {
            return Trial.returning(() -> column(dataset.getData(), "price", float[].class), digest);
        }
        if (job.step() > 1) {
            // jHDF's slices have no step.
            return Trial.returning(() -> decimate((int[]) dataset.getDataFlat(), job), digest);
        }
        if (region.shape().equals(job.input().memory().shape())) {
            return Trial.returning(dataset::getDataFlat, digest);
        }
        int[] block = ints(region.shape());
        return Trial.returning(
                () -> job.origins().stream()
                        .map(origin -> dataset.getData(origin, block))
                        .toArray(),
                digest);
    }

    private static int[] decimate(int[] all, Job.Read job) {
        int step = job.step();
        int width = (int) job.memory().rowLength();
        int[] kept = new int[(int) job.memory().shape().elementCount()];
        for (int row = 0; row < kept.length / width; row++) {
            int from = row * step * width * step;
            for (int x = 0; x < width; x++) {
                kept[row * width + x] = all[from + x * step];
            }
        }
        return kept;
    }

    @Override
    public Trial points(Job.Points job) {
        throw UnableException.unable("jHDF has no point selections");
    }

    @Override
    public Trial write(Job.Write job) {
        if (job.stored() != Element.UINT16) {
            throw UnableException.unable("jHDF cannot write compound types");
        }
        Region region = job.memory();
        var options = DatasetCreationOptions.builder().unsigned();
        Shape chunk = job.chunk();
        if (chunk != null) {
            options.chunkDimensions(ints(chunk));
        }
        if (job.codec() == Codec.GZIP) {
            options.shuffle().deflate(Codec.GZIP_LEVEL);
        }
        short[] memory = new short[Math.toIntExact(region.outerShape().elementCount())];
        Sources.load(job, MemorySegment.ofArray(memory));
        // jHDF takes nested arrays. Copying into them is timed only where the pitch is the point of the job.
        Object nested = Array.newInstance(short.class, ints(region.shape()));
        nest(memory, 0, (int) region.pitch(), nested);
        return Trial.writing(() -> {
            if (region.isPitched()) {
                nest(memory, 0, (int) region.pitch(), nested);
            }
            try (var file = HdfFile.write(job.file())) {
                file.putDataset(Job.DATASET, nested, options.build());
            }
        });
    }

    /** Copies rows into nested arrays, and returns where the next row starts. */
    private static int nest(short[] memory, int from, int pitch, Object nested) {
        if (nested instanceof short[] row) {
            System.arraycopy(memory, from, row, 0, row.length);
            return from + pitch;
        }
        int next = from;
        for (Object inner : (Object[]) nested) {
            next = nest(memory, next, pitch, inner);
        }
        return next;
    }

    @Override
    public Trial records(Job.Records job) {
        Dataset dataset = open(job.input());
        return Trial.returning(
                () -> trades(dataset.getData()).mapToLong(Trade::weight).sum(), String::valueOf);
    }

    private static Stream<Trade> trades(Object columns) {
        float[] prices = column(columns, "price", float[].class);
        String[] labels = column(columns, "label", String[].class);
        long[] amounts = column(columns, "amount", long[].class);
        return IntStream.range(0, prices.length).mapToObj(i -> new Trade(prices[i], labels[i], amounts[i]));
    }

    private static <T> T column(Object columns, String name, Class<T> type) {
        return type.cast(requireNonNull(((Map<?, ?>) columns).get(name)));
    }

    @Override
    public Trial append(Job.Write table) {
        throw UnableException.unable("jHDF cannot write compound types");
    }

    @Override
    public Trial find(Job.Find job) {
        return Trial.returning(
                () -> {
                    try (var file = new HdfFile(job.file())) {
                        var found = new ArrayList<String>();
                        search(file, found);
                        return found;
                    }
                },
                Digests::of);
    }

    private static void search(Group group, List<String> found) {
        for (Node node : group) {
            if (node instanceof Group inner) {
                search(inner, found);
            } else if (node.getAttributes().keySet().stream().anyMatch(name -> name.contains(Job.Find.NEEDLE))) {
                found.add(node.getPath());
            }
        }
    }

    private static Dataset open(Job.Write input) {
        return new HdfFile(input.file()).getDatasetByPath(Job.DATASET);
    }

    private static int[] ints(Shape shape) {
        return Arrays.stream(shape.toArray()).mapToInt(Math::toIntExact).toArray();
    }

    private static String digest(Object result, Job.Read job) {
        Element element = job.memory().element();
        ByteBuffer bytes = ByteBuffer.allocate(Math.toIntExact(job.byteSize())).order(ByteOrder.LITTLE_ENDIAN);
        put(result, element, bytes);
        return Digests.of(MemorySegment.ofBuffer(bytes.flip()), element);
    }

    private static void put(Object values, Element element, ByteBuffer bytes) {
        switch (values) {
            case Object[] nested -> Stream.of(nested).forEach(inner -> put(inner, element, bytes));
            case double[] doubles -> Arrays.stream(doubles).forEach(bytes::putDouble);
            case float[] floats -> IntStream.range(0, floats.length).forEach(i -> bytes.putFloat(floats[i]));
            case int[] integers -> {
                for (int value : integers) {
                    for (int i = 0; i < element.size(); i++) {
                        bytes.put((byte) (value >> (8 * i)));
                    }
                }
            }
            default ->
                trades(values)
                        .forEach(trade -> bytes.putFloat(trade.price())
                                .putInt(trade.label().charAt(0))
                                .putLong(trade.amount()));
        }
    }
}
