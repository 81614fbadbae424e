package dev.h5slab.image;

import static dev.h5slab.image.ImageKind.IMAGE_1D;
import static dev.h5slab.image.ImageKind.IMAGE_2D;
import static dev.h5slab.image.ImageKind.IMAGE_3D;
import static dev.h5slab.image.RandomImages.numbers;
import static dev.h5slab.space.Slice.all;
import static dev.h5slab.space.Slice.at;
import static dev.h5slab.space.Slice.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.image.Sampler.Addressing;
import dev.h5slab.image.Sampler.Filtering;
import dev.h5slab.source.ByteSource;
import dev.h5slab.source.Snapshots;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.TransferOptions;
import dev.h5slab.storage.VirtualSource;
import dev.h5slab.type.Datatype;
import dev.h5slab.view.View;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Resampling and projecting stored images that take several slabs or batches, or that no memory would hold. */
class LargeVolumeTest {
    private static final PixelFormat FLOATS = new PixelFormat(ChannelOrder.LUMINANCE, ChannelType.FLOAT);
    private static final Sampler LINEAR = Sampler.plain(Addressing.CLAMP, Filtering.LINEAR);
    private static final AffineMap DIAGONAL =
            AffineMap.of(new double[] {0, 0, 0}, new double[] {1, 0, 1}, new double[] {0, 1, 0});

    private final Arena arena = Arena.ofAuto();
    private final Hdf5File file = Hdf5File.createInMemory();

    @AfterEach
    void close() {
        file.close();
    }

    private Image plane(long height, long width) {
        return Image.allocate(IMAGE_2D, FLOATS, Shape.of(height, width), arena);
    }

    private Dataset sparse(Shape shape, long... chunk) {
        return file.createDataset(
                "sparse", Datatype.FLOAT32, shape, Storage.chunked(chunk).deflate(1));
    }

    private static void set(Dataset dataset, float value, long... index) {
        dataset.write(Selection.points(index), View.of(new float[] {value}));
    }

    @Test
    void pixelsThatFloatCoordinatesCannotTellApartAreRefused() {
        long edge = 1 << 23;
        Dataset line = sparse(Shape.of(3 * edge), 1024);
        line.write(Selection.of(range(edge - 3, edge)), View.of(new float[] {1, 2, 3}));
        StoredImage stored = StoredImage.open(line);
        Image target = Image.allocate(IMAGE_1D, FLOATS, Shape.of(3), arena);
        stored.resample(AffineMap.of(new double[] {edge - 3}, new double[] {1}), LINEAR, target);
        assertThat(numbers(target)).containsExactly(1, 2, 3);
        Sampler repeating = new Sampler(true, Addressing.REPEAT, Filtering.NEAREST);
        List<Runnable> tooFar = List.of(
                () -> stored.resample(AffineMap.of(new double[] {edge - 2}, new double[] {1}), LINEAR, target),
                () -> stored.resample(AffineMap.of(new double[] {2 * edge}, new double[] {-edge}), LINEAR, target),
                () -> stored.resample(AffineMap.of(new double[] {0.5}, new double[] {1e-9}), repeating, target),
                () -> stored.resample(AffineMap.of(new double[] {-0.1}, new double[] {1e-9}), repeating, target));
        tooFar.forEach(call -> assertThatExceptionOfType(Hdf5Exception.class)
                .isThrownBy(call::run)
                .withMessageContaining("8388608"));
    }

    @Test
    void resamplingInsideWithNativeIdIsRefusedAndDoesNotHang() {
        Dataset volume = sparse(Shape.of(256, 64, 256), 4, 64, 64);
        StoredImage stored =
                StoredImage.open(volume.with(TransferOptions.defaults().withParallelism(4)));
        Image target = plane(64, 256);
        for (int round = 0; round < 20; round++) {
            assertThatIllegalStateException()
                    .isThrownBy(() -> volume.withNativeId((_, _) -> {
                        stored.resample(DIAGONAL, LINEAR, target);
                        return 0;
                    }))
                    .withMessageContaining("withNativeId");
        }
    }

    @Test
    void aPlaneWrapsAroundTheCornersOfAVolumeOfTerabytes() {
        long side = 1 << 14;
        Dataset tczyx = sparse(Shape.of(2, 3, side, side, side), 1, 1, 16, 16, 16);
        set(tczyx, 8, 1, 2, 0, 0, 0);
        set(tczyx, 80, 1, 2, side - 1, side - 1, side - 1);
        set(tczyx, 800, 1, 1, 0, 0, 0);
        Image line = Image.allocate(IMAGE_1D, FLOATS, Shape.of(3), arena);
        AffineMap corners = AffineMap.of(new double[] {-0.25, -0.25, -0.25}, new double[] {0.5, 0.5, 0.5});
        StoredImage volume = StoredImage.open(tczyx, at(1), at(2));
        volume.resample(corners, Sampler.normalized(Addressing.REPEAT, Filtering.LINEAR), line);
        assertThat(numbers(line)).containsExactly(11, 0, 11);

        volume.project(Selection.of(all(), at(side - 1), range(side - 3, side)), 0, Projection.SUM, line);
        assertThat(numbers(line)).containsExactly(0, 0, 80);
    }

    @Test
    void slabsAndPartsAddUpAndTheListenerHearsOfAll() {
        // A plane is larger than a slab, and than a part of the target.
        Dataset dataset = sparse(Shape.of(3, 3500, 2400), 1, 3500, 100);
        set(dataset, 1, 0, 1, 2399);
        set(dataset, 2, 2, 1, 2399);
        set(dataset, 4, 2, 3499, 2399);
        set(dataset, 8, 1, 3499, 0);
        var reports = new ArrayList<Long>();
        var options = TransferOptions.defaults().withProgress((done, total) -> {
            assertThat(total).isEqualTo(3 * 3499 * 2400);
            reports.add(done);
        });
        StoredImage volume = StoredImage.open(dataset.with(options));
        Selection region = Selection.of(all(), range(1, 3500));
        Image front = plane(3499, 2400);
        volume.project(region, 0, Projection.SUM, front);
        assertThat(reports).hasSizeGreaterThan(2).isSorted().endsWith(3L * 3499 * 2400);
        assertThat(front.view().getDouble(0, 2399)).isEqualTo(3);
        assertThat(front.view().getDouble(3498, 2399)).isEqualTo(4);
        assertThat(front.view().getDouble(3498, 0)).isEqualTo(8);

        Image side = plane(3, 3499);
        volume.project(region, 2, Projection.MAXIMUM, side);
        assertThat(Arrays.stream(numbers(side)).filter(value -> value != 0)).containsExactly(1.0, 8.0, 2.0, 4.0);
    }

    @Test
    void aLineMayBeginWithTheLastPixelOfASlab() {
        int slab = 1 << 23;
        Dataset rows = file.createDataset("rows", Datatype.UINT16, Shape.of(2, 3L * slab), Storage.chunked(2, 1 << 16));
        rows.write(
                Selection.of(all(), range(slab - 1, slab + 2)),
                View.of(new int[] {1, 2, 4, 10, 20, 40}).reshape(Shape.of(2, 3)));
        var counts = new PixelFormat(ChannelOrder.R, ChannelType.UNSIGNED_INT16);
        Image sums = Image.allocate(IMAGE_1D, counts, Shape.of(2), arena);
        StoredImage.open(rows)
                .as(IMAGE_2D, counts)
                .project(Selection.of(all(), range(slab - 1, 2L * slab + 2)), 1, Projection.SUM, sums);
        assertThat(numbers(sums)).containsExactly(7, 70);
    }

    @Test
    void aTargetOfSeveralBatchesIsFilledWhole() {
        Image source = new RandomImages(4, arena).noise(IMAGE_2D, PixelFormat.GREY8, Shape.of(1100, 1000));
        var reports = new ArrayList<Long>();
        Dataset dataset = file.write("grey", source.view(), Storage.chunked(300, 200))
                .with(TransferOptions.defaults().withProgress((done, _) -> reports.add(done)));
        Image turned = Image.allocate(IMAGE_2D, PixelFormat.GREY8, Shape.of(1000, 1100), arena);
        AffineMap swap = AffineMap.of(new double[] {0, 0}, new double[] {0, 1}, new double[] {1, 0});
        double[] expected = numbers(Image.of(source.view().transpose(), IMAGE_2D, PixelFormat.GREY8));
        StoredImage.open(dataset).resample(swap, Sampler.plain(Addressing.NONE, Filtering.NEAREST), turned);
        assertThat(Arrays.mismatch(numbers(turned), expected)).isEqualTo(-1);
        assertThat(reports).containsExactly(1L << 20, 1_100_000L);

        turned.view().segment().fill((byte) 0);
        source.resample(swap, LINEAR, turned);
        assertThat(Arrays.mismatch(numbers(turned), expected)).isEqualTo(-1);
    }

    @Test
    void aBrokenVirtualSourceMattersOnlyWhereItIsRead() {
        file.createGroup("broken");
        file.write("sound", new float[][] {{1, 2}, {30, 40}});
        Storage storage = Storage.virtual(List.of(
                new VirtualSource(".", "/broken", Selection.of(range(0, 2), range(0, 2)), Selection.of(at(0))),
                new VirtualSource(".", "/sound", Selection.all(), Selection.of(at(1)))));
        Dataset both = file.createDataset("both", Datatype.FLOAT32, Shape.of(2, 2, 2), storage);
        Image line = Image.allocate(IMAGE_1D, FLOATS, Shape.of(2), arena);
        StoredImage.open(both, at(1)).project(Selection.all(), 0, Projection.SUM, line);
        assertThat(numbers(line)).containsExactly(31, 42);
        assertThatExceptionOfType(Hdf5Exception.class)
                .isThrownBy(() -> StoredImage.open(both, at(0)).project(Selection.all(), 0, Projection.SUM, line))
                .withMessageContaining("no dataset");
    }

    @Test
    void aListenerMayCloseTheTargetsArena() {
        Arena brief = Arena.ofConfined();
        Image target = Image.allocate(IMAGE_2D, FLOATS, Shape.of(4, 4), brief);
        var options = TransferOptions.defaults().withProgress((_, _) -> brief.close());
        StoredImage volume = StoredImage.open(sparse(Shape.of(4, 4, 4), 2, 2, 2).with(options));
        assertThatIllegalStateException()
                .isThrownBy(() -> volume.project(Selection.all(), 0, Projection.MEAN, target))
                .withMessageContaining("closed");
    }

    @Test
    void aByteSourceGivesTheSameValuesUnlessAnInterruptEndsTheWait() {
        assumeTrue(Snapshots.hasDriver());
        var images = new RandomImages(5, arena);
        Image volume = images.noise(IMAGE_3D, PixelFormat.GREY8, Shape.of(128, 128, 128));
        file.write("v", volume.view(), Storage.chunked(32, 32, 32).deflate(1));
        MemorySegment bytes = file.toBytes(arena);
        Thread caller = Thread.currentThread();
        var stalls = new AtomicBoolean();
        var released = new CountDownLatch(1);
        var source = new ByteSource() {
            @Override
            public long size() {
                return bytes.byteSize();
            }

            @Override
            public void read(long position, MemorySegment target) throws IOException {
                if (stalls.get()) {
                    caller.interrupt();
                    try {
                        released.await();
                    } catch (InterruptedException ended) {
                        throw new IOException(ended);
                    }
                }
                target.copyFrom(bytes.asSlice(position, target.byteSize()));
            }
        };
        Image expected = plane(128, 128);
        Image found = plane(128, 128);
        try (Hdf5File remote = Hdf5File.open(source)) {
            StoredImage stored = StoredImage.open(remote.dataset("v"));
            volume.resample(DIAGONAL, LINEAR, expected);
            stored.resample(DIAGONAL, LINEAR, found);
            assertThat(numbers(found)).isEqualTo(numbers(expected));
            volume.project(1, Projection.MEAN, expected);
            stored.project(Selection.all(), 1, Projection.MEAN, found);
            assertThat(numbers(found)).isEqualTo(numbers(expected));
        }
        List<Consumer<StoredImage>> jobs = List.of(
                stored -> stored.resample(DIAGONAL, LINEAR, found),
                stored -> stored.project(Selection.all(), 0, Projection.SUM, found));
        try {
            for (Consumer<StoredImage> job : jobs) {
                stalls.set(false);
                try (Hdf5File remote = Hdf5File.open(source)) {
                    StoredImage stored = StoredImage.open(remote.dataset("v"));
                    stalls.set(true);
                    assertThatExceptionOfType(Hdf5Exception.class)
                            .isThrownBy(() -> job.accept(stored))
                            .matches(thrown -> thrown.kind() == Hdf5Exception.Kind.INTERRUPTED);
                    assertThat(Thread.interrupted()).isTrue();
                }
            }
        } finally {
            released.countDown();
        }
    }
}
