package dev.h5slab.image;

import static dev.h5slab.image.ImageKind.IMAGE_1D;
import static dev.h5slab.image.ImageKind.IMAGE_2D;
import static dev.h5slab.image.ImageKind.IMAGE_2D_ARRAY;
import static dev.h5slab.image.ImageKind.IMAGE_3D;
import static dev.h5slab.image.RandomImages.FORMATS;
import static dev.h5slab.image.RandomImages.numbers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import dev.h5slab.Hdf5File;
import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.image.Sampler.Addressing;
import dev.h5slab.image.Sampler.Filtering;
import dev.h5slab.space.Shape;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class ResampleTest {
    private static final PixelFormat FLOATS = new PixelFormat(ChannelOrder.R, ChannelType.FLOAT);
    private static final Sampler NEAREST = Sampler.plain(Addressing.NONE, Filtering.NEAREST);
    private static final Sampler LINEAR = Sampler.plain(Addressing.CLAMP, Filtering.LINEAR);
    private static final AffineMap SAME = AffineMap.of(point(0, 0), point(1, 0), point(0, 1));

    private final Arena arena = Arena.ofConfined();

    @AfterEach
    void close() {
        arena.close();
    }

    private static double[] point(double... coordinates) {
        return coordinates;
    }

    private static Image floats(ImageKind kind, Shape shape, float... values) {
        return Image.of(View.of(values).reshape(shape), kind, FLOATS);
    }

    private double[] resampled(Image source, AffineMap map, Sampler sampler, ImageKind kind, long... lengths) {
        Image target = Image.allocate(kind, FLOATS, Shape.of(lengths), arena);
        source.resample(map, sampler, target);
        return numbers(target);
    }

    @Test
    void aMapTurnsScalesAndSlants() {
        Image plane = floats(IMAGE_2D, Shape.of(2, 3), 1, 2, 3, 4, 5, 6);
        AffineMap clockwise = AffineMap.of(point(0, 2), point(0, -1), point(1, 0));
        assertThat(resampled(plane, clockwise, NEAREST, IMAGE_2D, 3, 2)).containsExactly(4, 1, 5, 2, 6, 3);
        AffineMap aboutTheCentre =
                AffineMap.of(point(1.5, 1), point(0, 1), point(-1, 0)).anchoredAt(1, 1.5);
        assertThat(resampled(plane, aboutTheCentre, NEAREST, IMAGE_2D, 3, 2)).containsExactly(3, 6, 2, 5, 1, 4);

        Image line = floats(IMAGE_1D, Shape.of(2), 8, 16);
        assertThat(resampled(line, AffineMap.of(point(0), point(0.5)), LINEAR, IMAGE_1D, 6))
                .containsExactly(6, 10, 14, 12, 4, 0);

        Image cube = floats(IMAGE_3D, Shape.of(2, 2, 2), 0, 1, 10, 11, 100, 101, 110, 111);
        AffineMap slanted = AffineMap.of(point(0.25, 0, 0.25), point(0.5, 0, 0.5), point(0, 1, 0));
        assertThat(resampled(cube, slanted, LINEAR, IMAGE_2D, 2, 3)).containsExactly(0, 50.5, 101, 10, 60.5, 111);
    }

    @Test
    void layersKeepTheirNumbers() {
        Image layers = floats(IMAGE_2D_ARRAY, Shape.of(4, 1, 1), 1, 2, 3, 4);
        AffineMap same = AffineMap.of(point(0, 0, 0), point(1, 0, 0), point(0, 1, 0), point(0, 0, 1));
        assertThat(resampled(layers, same, LINEAR, IMAGE_2D_ARRAY, 4, 1, 1)).containsExactly(1, 2, 3, 4);
    }

    @Test
    void anImageCanBeTurnedInPlace() {
        Image plane = floats(IMAGE_2D, Shape.of(2, 2), 1, 2, 3, 4);
        plane.resample(AffineMap.of(point(0, 0), point(0, 1), point(1, 0)), NEAREST, plane);
        assertThat(numbers(plane)).containsExactly(1, 3, 2, 4);
    }

    private static List<Sampler> samplers(PixelFormat format) {
        var samplers = new ArrayList<Sampler>();
        for (Addressing addressing : Addressing.values()) {
            for (Filtering filtering : Filtering.values()) {
                if (filtering == Filtering.NEAREST || !format.type().isInteger()) {
                    samplers.add(Sampler.normalized(addressing, filtering));
                    if (addressing != Addressing.REPEAT && addressing != Addressing.MIRRORED_REPEAT) {
                        samplers.add(Sampler.plain(addressing, filtering));
                    }
                }
            }
        }
        return samplers;
    }

    @Test
    void everyFormatAndSamplerGivesWhatCursorsDo() {
        var images = new RandomImages(1, arena);
        try (Hdf5File file = Hdf5File.createInMemory()) {
            for (PixelFormat format : FORMATS) {
                ImageKind kind = images.kind();
                Image source = images.noise(kind, format, images.shape(kind, 20));
                StoredImage stored = images.store(file, source);
                List<PixelFormat> others = FORMATS.stream()
                        .filter(other ->
                                other.type().isInteger() == format.type().isInteger())
                        .toList();
                for (Sampler sampler : samplers(format)) {
                    ImageKind into = images.kind();
                    PixelFormat as = images.random.nextBoolean() ? format : images.oneOf(others);
                    compare(images, source, stored, sampler, images.noise(into, as, images.shape(into, 9)));
                }
            }
        }
    }

    @Test
    void soDoImagesOfManyRunsAndBlocks() {
        var images = new RandomImages(2, arena);
        try (Hdf5File file = Hdf5File.createInMemory()) {
            var format = new PixelFormat(ChannelOrder.RA, ChannelType.UNORM_INT16);
            Image source = images.noise(IMAGE_3D, format, Shape.of(40, 50, 70));
            for (Sampler sampler : samplers(format)) {
                Image target = images.noise(IMAGE_2D, format, Shape.of(17, 613));
                compare(images, source, images.store(file, source), sampler, target);
            }
        }
    }

    private void compare(RandomImages images, Image source, StoredImage stored, Sampler sampler, Image target) {
        int rank = source.kind().rank();
        double[] origin = new double[rank];
        double[][] steps = new double[target.kind().rank()][rank];
        for (int k = 0; k < rank; k++) {
            // Without addressing, the samples stay between the centres of the outermost pixels.
            double length = (double) source.extent(k);
            double reach = sampler.addressing() == Addressing.NONE ? (length - 1) / 7 : length;
            double unit = sampler.normalized() ? length : 1;
            origin[k] = (length / 2 + (images.random.nextDouble() - 0.5) * reach) / unit;
            for (int axis = 0; axis < steps.length; axis++) {
                steps[axis][k] = images.random.nextDouble(-1, 1) * reach / target.extent(axis) / unit;
            }
        }
        Image expected = Image.allocate(target.kind(), target.format(), target.shape(), arena);
        PixelCursor from = source.cursor(sampler);
        PixelCursor to = expected.cursor();
        int dimensions = target.kind().dimensionCount();
        expected.forEachPixel((x, y, z) -> {
            long[] pixel = {x, y, z};
            float[] at = new float[3];
            for (int k = 0; k < rank; k++) {
                double sum = origin[k];
                for (int axis = steps.length - 1; axis >= 0; axis--) {
                    sum += (pixel[axis] + (axis < dimensions ? 0.5 : 0)) * steps[axis][k];
                }
                at[k] = (float) sum;
            }
            PixelCursor moved =
                    rank == 1 ? from.at(at[0]) : rank == 2 ? from.at(at[0], at[1]) : from.at(at[0], at[1], at[2]);
            double[] rgba = RandomImages.read(moved, source.format().type());
            RandomImages.write(to.moveInside(x, y, z), target.format().type(), rgba);
        });
        AffineMap map = AffineMap.of(origin, steps);
        source.resample(map, sampler, target);
        assertThat(numbers(target))
                .as("%s by %s into %s", source, sampler, target)
                .isEqualTo(numbers(expected));
        Image second = images.noise(target.kind(), target.format(), target.shape());
        stored.resample(map, sampler, second);
        assertThat(numbers(second))
                .as("%s by %s into %s", stored, sampler, target)
                .isEqualTo(numbers(expected));
    }

    @Test
    void whatCannotBeSampledIsRefused() {
        Image plane = floats(IMAGE_2D, Shape.of(2, 2), 1, 2, 3, 4);
        Image target = Image.allocate(IMAGE_2D, FLOATS, Shape.of(2, 3), arena);
        assertThatIndexOutOfBoundsException()
                .isThrownBy(() -> plane.resample(SAME, NEAREST, target))
                .withMessageContaining("x = 2");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> plane.resample(AffineMap.of(point(0, 0), point(1, 0)), LINEAR, target))
                .withMessageContaining("2 steps of 2 coordinates");
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> plane.resample(AffineMap.of(point(1e39, 0), point(1, 0), point(0, 1)), LINEAR, target))
                .withMessageContaining("x coordinate is Infinity");
        assertThatIllegalArgumentException().isThrownBy(() -> AffineMap.of(point(0, 0), point(1)));
        assertThatIllegalArgumentException().isThrownBy(() -> AffineMap.of(point(0), point(Double.NaN)));
        assertThatIllegalArgumentException().isThrownBy(() -> AffineMap.of(point(0)));
        assertThatIllegalArgumentException().isThrownBy(() -> SAME.anchoredAt(1));

        var ints = new PixelFormat(ChannelOrder.R, ChannelType.SIGNED_INT32);
        Image labels = Image.allocate(IMAGE_2D, ints, Shape.of(2, 2), arena);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> labels.resample(SAME, LINEAR, labels))
                .withMessageContaining("Linear filtering");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> labels.resample(SAME, NEAREST, plane))
                .withMessageContaining("do not mix");
    }

    @Test
    void theMemoryMustBeUsable() {
        Image plane = floats(IMAGE_2D, Shape.of(2, 2), 1, 2, 3, 4);
        MemorySegment readOnly = arena.allocate(16).asReadOnly();
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> plane.resample(SAME, NEAREST, Image.of(readOnly, IMAGE_2D, FLOATS, plane.shape(), 0, 0)))
                .withMessageContaining("read-only");
        Image folded = Image.of(View.of(new float[4]).reshape(plane.shape()).withByteStrides(0, 4), IMAGE_2D, FLOATS);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> plane.resample(SAME, NEAREST, folded))
                .withMessageContaining("overlap");
        Image gone;
        try (Arena brief = Arena.ofConfined()) {
            gone = Image.allocate(IMAGE_2D, FLOATS, plane.shape(), brief);
        }
        assertThatIllegalStateException().isThrownBy(() -> gone.resample(SAME, NEAREST, plane));
        assertThatIllegalStateException().isThrownBy(() -> plane.resample(SAME, NEAREST, gone));
    }

    @Test
    void anInterruptCancelsIt() {
        Image plane = Image.allocate(IMAGE_2D, FLOATS, Shape.of(200, 200), arena);
        Image target = Image.allocate(IMAGE_2D, FLOATS, plane.shape(), arena);
        Thread.currentThread().interrupt();
        try {
            assertThatExceptionOfType(Hdf5Exception.class)
                    .isThrownBy(() -> plane.resample(SAME, LINEAR, target))
                    .matches(thrown -> thrown.kind() == Hdf5Exception.Kind.INTERRUPTED);
        } finally {
            assertThat(Thread.interrupted()).isTrue();
        }
    }
}
