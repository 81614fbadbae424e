package dev.h5slab.bench.contender;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.h5slab.bench.job.Codec;
import dev.h5slab.bench.job.Digests;
import dev.h5slab.bench.job.Element;
import dev.h5slab.bench.job.Job;
import dev.h5slab.bench.job.Region;
import dev.h5slab.bench.job.Sources;
import dev.h5slab.bench.job.Trial;
import dev.h5slab.bench.job.UnableException;
import dev.h5slab.space.Shape;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Does the jobs as a careful C program would: one H5Dread or H5Dwrite straight on the caller's memory, with ids that
 * are made once, and a memory space of the selection's own shape.
 */
final class Libhdf5Contender implements Contender {
    private static final int ZSTD_FILTER = 32_015;
    private static final int BITSHUFFLE_FILTER = 32_008;

    private final Calls c;

    Libhdf5Contender(Calls calls) {
        this.c = calls;
    }

    @Override
    public Trial read(Job.Read job) {
        Region region = job.memory();
        boolean whole = region.shape().equals(job.input().memory().shape());
        long dataset = open(job.input());
        long type = type(region.element());
        long fileSpace = space(job.input().memory().shape());
        long memorySpace = space(region);
        long[] steps = job.steps();
        long[] count = region.shape().toArray();
        long[][] origins = job.origins().toArray(long[][]::new);
        long size = region.byteSize();
        MemorySegment memory = c.allocate(job.byteSize());
        return Trial.filling(memory, region.element(), () -> {
            for (int i = 0; i < origins.length; i++) {
                if (!whole) {
                    c.select(fileSpace, origins[i], steps, count);
                }
                c.read(dataset, type, memorySpace, fileSpace, memory.asSlice(i * size, size));
            }
        });
    }

    @Override
    public Trial points(Job.Points job) {
        Region region = job.memory();
        long dataset = open(job.input());
        long type = type(region.element());
        long fileSpace = space(job.input().memory().shape());
        long memorySpace = space(region);
        long[][] points = job.points().toArray(long[][]::new);
        MemorySegment memory = c.allocate(region.byteSize());
        return Trial.filling(memory, region.element(), () -> {
            c.selectPoints(fileSpace, points);
            c.read(dataset, type, memorySpace, fileSpace, memory);
        });
    }

    @Override
    public Trial write(Job.Write job) {
        long[] lengths = job.memory().shape().toArray();
        long fileSpace = c.space(lengths, job.isUnlimited() ? new long[] {Calls.UNLIMITED} : lengths);
        long memorySpace = space(job.memory());
        long stored = type(job.stored());
        long type = type(job.memory().element());
        MemorySegment memory = Sources.load(job, c.allocate(job.memory().byteSize()));
        return Trial.writing(() -> {
            long file = c.createFile(job.file());
            long dataset = c.createDataset(file, stored, fileSpace, job.chunk(), job.codec() == Codec.GZIP);
            c.write(dataset, type, memorySpace, Calls.ALL, memory);
            c.closeDataset(dataset);
            c.closeFile(file);
        });
    }

    @Override
    public Trial records(Job.Records job) {
        long rows = job.input().memory().rowLength();
        long dataset = open(job.input());
        // Reading the file's own type spares libhdf5 a conversion.
        long type = type(Element.TICK);
        int size = Element.TICK.size();
        long fileSpace = space(Shape.of(rows));
        long memorySpace = space(Shape.of(Job.BATCH));
        MemorySegment batch = c.allocate((long) Job.BATCH * size);
        String[] labels = IntStream.range(0, 128).mapToObj(Character::toString).toArray(String[]::new);
        return Trial.returning(
                () -> {
                    long sum = 0;
                    for (long first = 0; first < rows; first += Job.BATCH) {
                        int count = selectBatch(fileSpace, memorySpace, first, rows);
                        c.read(dataset, type, memorySpace, fileSpace, batch);
                        sum += sum(batch, count, labels);
                    }
                    return sum;
                },
                String::valueOf);
    }

    private static long sum(MemorySegment batch, int count, String[] labels) {
        long sum = 0;
        for (int row = 0; row < count; row++) {
            long at = row * 13L;
            float price = batch.get(ValueLayout.JAVA_FLOAT_UNALIGNED, at);
            String label = labels[batch.get(JAVA_BYTE, at + 4)];
            sum += new Trade(price, label, batch.get(JAVA_LONG_UNALIGNED, at + 5)).weight();
        }
        return sum;
    }

    @Override
    public Trial append(Job.Write table) {
        long rows = table.memory().rowLength();
        long stored = type(table.stored());
        long type = type(Element.STRUCT);
        long empty = c.space(new long[1], new long[] {Calls.UNLIMITED});
        long memorySpace = space(Shape.of(Job.BATCH));
        List<MemorySegment> batches = batches(table);
        return Trial.writing(() -> {
            long file = c.createFile(table.file());
            long dataset = c.createDataset(file, stored, empty, table.chunk(), false);
            long first = 0;
            for (MemorySegment batch : batches) {
                long[] lengths = {Math.min(rows, first + Job.BATCH)};
                c.resize(dataset, lengths);
                long fileSpace = c.space(lengths, new long[] {Calls.UNLIMITED});
                first += selectBatch(fileSpace, memorySpace, first, rows);
                c.write(dataset, type, memorySpace, fileSpace, batch);
                c.closeSpace(fileSpace);
            }
            c.closeDataset(dataset);
            c.closeFile(file);
        });
    }

    private List<MemorySegment> batches(Job.Write table) {
        long size = (long) Job.BATCH * Element.STRUCT.size();
        var batches = new ArrayList<MemorySegment>();
        try (var arena = Arena.ofConfined()) {
            MemorySegment all =
                    Sources.load(table, arena.allocate(table.memory().byteSize()));
            for (long at = 0; at < all.byteSize(); at += size) {
                batches.add(c.allocate(size).copyFrom(all.asSlice(at, Math.min(size, all.byteSize() - at))));
            }
        }
        return batches;
    }

    private int selectBatch(long fileSpace, long memorySpace, long first, long rows) {
        long[] count = {Math.min(Job.BATCH, rows - first)};
        long[] step = {1};
        c.select(fileSpace, new long[] {first}, step, count);
        c.select(memorySpace, new long[1], step, count);
        return (int) count[0];
    }

    @Override
    public Trial find(Job.Find job) {
        return Trial.returning(
                () -> {
                    long file = c.openFile(job.file());
                    List<String> found = c.find(file, Job.Find.NEEDLE);
                    c.closeFile(file);
                    return found;
                },
                Digests::of);
    }

    private long open(Job.Write input) {
        if ((input.codec() == Codec.ZSTD && !c.hasFilter(ZSTD_FILTER))
                || (input.codec() == Codec.BSLZ4 && !c.hasFilter(BITSHUFFLE_FILTER))) {
            throw UnableException.unable("this libhdf5 has no plugin for the filter");
        }
        return c.openDataset(c.openFile(input.file()));
    }

    private long space(Shape shape) {
        return c.space(shape.toArray(), shape.toArray());
    }

    private long space(Region region) {
        long space = space(region.outerShape());
        if (region.isPitched()) {
            long[] steps = new long[region.shape().rank()];
            Arrays.fill(steps, 1);
            c.select(space, new long[steps.length], steps, region.shape().toArray());
        }
        return space;
    }

    long type(Element element) {
        return switch (element) {
            case UINT8 -> c.type("H5T_STD_U8LE");
            case UINT16 -> c.type("H5T_STD_U16LE");
            case UINT16_BE -> c.type("H5T_STD_U16BE");
            case INT32 -> c.type("H5T_STD_I32LE");
            case FLOAT32 -> c.type("H5T_IEEE_F32LE");
            case FLOAT64 -> c.type("H5T_IEEE_F64LE");
            case FLOAT64_BE -> c.type("H5T_IEEE_F64BE");
            case TICK -> row(element, "LE", 1, 5);
            case TICK_BE -> row(element, "BE", 1, 5);
            case STRUCT -> row(element, "LE", 2, Element.STRUCT_AMOUNT);
            case PRICE -> price(element, "LE");
        };
    }

    private long row(Element element, String order, int labelSize, int amountOffset) {
        long type = price(element, order);
        c.insert(type, "label", Float.BYTES, c.stringType(labelSize));
        c.insert(type, "amount", amountOffset, c.type("H5T_STD_I64" + order));
        return type;
    }

    private long price(Element element, String order) {
        long type = c.compoundType(element.size());
        c.insert(type, "price", 0, c.type("H5T_IEEE_F32" + order));
        return type;
    }
}
