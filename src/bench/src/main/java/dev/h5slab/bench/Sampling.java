package dev.h5slab.bench;

import dev.h5slab.Hdf5File;
import dev.h5slab.image.ChannelOrder;
import dev.h5slab.image.ChannelType;
import dev.h5slab.image.Image;
import dev.h5slab.image.ImageKind;
import dev.h5slab.image.ImageOptions;
import dev.h5slab.image.PixelCursor;
import dev.h5slab.image.PixelFormat;
import dev.h5slab.image.Sampler;
import dev.h5slab.image.StoredImage;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Storage;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Random;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/** Samples a slanted plane of a volume into an image. Under {@code -prof gc}, an operation is one pixel. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@Warmup(iterations = 2, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(value = 1, jvmArgsAppend = "--enable-native-access=ALL-UNNAMED")
@SuppressWarnings("NullAway.Init") // JMH calls prepare first
public class Sampling {
    private static final int SIDE = 256;
    private static final PixelFormat FORMAT = new PixelFormat(ChannelOrder.R, ChannelType.UNORM_INT16);

    /** The volume in memory, or in a file behind a cache that holds every chunk of the plane. */
    @Param({"memory", "cache"})
    public String source = "";

    @Param({"NEAREST", "LINEAR"})
    public Sampler.Filtering filtering;

    private final float[] rgba = new float[4];
    private Hdf5File file;
    private PixelCursor volume;
    private PixelCursor target;

    @Setup
    public void prepare() {
        Arena arena = Arena.ofAuto();
        Image image = Image.allocate(ImageKind.IMAGE_3D, FORMAT, Shape.of(SIDE, SIDE, SIDE), arena);
        byte[] noise = new byte[2 * SIDE * SIDE * SIDE];
        new Random(1).nextBytes(noise);
        image.view().segment().copyFrom(MemorySegment.ofArray(noise));
        file = Hdf5File.createInMemory();
        var options = ImageOptions.defaults().withStorage(Storage.chunked(32, 32, 32));
        StoredImage stored = StoredImage.write(file, "volume", image, options);
        Sampler sampler = Sampler.plain(Sampler.Addressing.CLAMP_TO_EDGE, filtering);
        volume = source.equals("cache") ? stored.cache(16 << 20, arena).cursor(sampler) : image.cursor(sampler);
        target = Image.allocate(ImageKind.IMAGE_2D, FORMAT, Shape.of(SIDE, SIDE), arena)
                .cursor();
    }

    @Benchmark
    @OperationsPerInvocation(SIDE * SIDE)
    public void cut() {
        for (int y = 0; y < SIDE; y++) {
            for (int x = 0; x < SIDE; x++) {
                volume.at(20 + 0.8f * x, 20 + 0.8f * y, 10 + 0.5f * x + 0.4f * y)
                        .readFloat(rgba);
                target.at(x, y).writeFloat(rgba);
            }
        }
    }

    @TearDown
    public void close() {
        file.close();
    }
}
