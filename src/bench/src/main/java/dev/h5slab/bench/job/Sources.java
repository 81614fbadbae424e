package dev.h5slab.bench.job;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Writes and loads the seeded flat files from which all datasets are made. */
public final class Sources {
    public static final int SIDE = 2048;

    private Sources() {}

    /** Writes shot noise over a smooth scene, which compresses about as a 16-bit camera's frames do. */
    public static void writeFrames(Path file, long count) throws IOException {
        var random = new SplittableRandom(5);
        double[] scene = new double[SIDE * SIDE];
        Arrays.setAll(scene, i -> {
            double x = i % SIDE - 1000;
            double y = Math.floorDiv(i, SIDE) - 900;
            return 100 + 900 * Math.exp(-(x * x + y * y) / 3e5);
        });
        ByteBuffer frame = ByteBuffer.allocate(scene.length * Short.BYTES).order(ByteOrder.LITTLE_ENDIAN);
        try (var out = Files.newOutputStream(file)) {
            for (long i = 0; i < count; i++) {
                for (double mean : scene) {
                    // From a mean of 100 up, Poisson's distribution is all but normal.
                    frame.putShort((short) Math.round(mean + Math.sqrt(mean) * random.nextGaussian()));
                }
                out.write(frame.clear().array());
            }
        }
    }

    /** Writes trades whose price is a random walk, as {@link Element#STRUCT}s. */
    public static void writeRows(Path file, long count) throws IOException {
        var random = new SplittableRandom(5);
        ByteBuffer batch = ByteBuffer.allocate(Job.BATCH * Element.STRUCT.size());
        batch.order(ByteOrder.LITTLE_ENDIAN);
        double price = 100;
        try (var out = Files.newOutputStream(file)) {
            for (long row = 1; row <= count; row++) {
                price += 0.01 * random.nextGaussian();
                batch.putFloat((float) (Math.rint(price * 100) / 100));
                batch.putInt(random.nextBoolean() ? 'B' : 'S');
                batch.putLong(random.nextLong(1, 5000));
                if (!batch.hasRemaining() || row == count) {
                    out.write(batch.array(), 0, batch.position());
                    batch.clear();
                }
            }
        }
    }

    /** Fills the memory that a job writes from, and returns it. */
    public static MemorySegment load(Job.Write job, MemorySegment memory) {
        Region region = job.memory();
        long row = region.rowLength() * region.element().size();
        long pitch = region.pitch() * region.element().size();
        try (var arena = Arena.ofConfined();
                var channel = FileChannel.open(job.source())) {
            MemorySegment source = channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size(), arena);
            for (long i = 0; i < region.byteSize() / pitch; i++) {
                MemorySegment.copy(source, i * row, memory, i * pitch, row);
            }
            return memory;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
