package dev.h5slab.image;

import static dev.h5slab.image.ImageKind.IMAGE_1D;
import static dev.h5slab.image.ImageKind.IMAGE_2D;
import static java.awt.Transparency.TRANSLUCENT;
import static java.awt.color.ColorSpace.CS_GRAY;
import static java.awt.color.ColorSpace.CS_sRGB;
import static java.awt.image.DataBuffer.TYPE_BYTE;
import static java.awt.image.DataBuffer.TYPE_DOUBLE;
import static java.awt.image.DataBuffer.TYPE_FLOAT;
import static java.awt.image.DataBuffer.TYPE_INT;
import static java.awt.image.DataBuffer.TYPE_SHORT;
import static java.awt.image.DataBuffer.TYPE_USHORT;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.h5slab.space.Shape;
import dev.h5slab.view.View;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ComponentColorModel;
import java.awt.image.DirectColorModel;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class DisplayTest {
    private final Arena arena = Arena.ofAuto();

    private static byte[] bytes(Image image) {
        return image.view().segment().toArray(JAVA_BYTE);
    }

    private byte[] stretched(ChannelOrder order, ChannelType type, View view) {
        return bytes(Image.of(view, IMAGE_1D, new PixelFormat(order, type)).stretchContrast(arena));
    }

    @Test
    void stretchingSpansTheFiniteValues() {
        float[] values = {-10, 0, 40, Float.NaN, Float.POSITIVE_INFINITY};
        assertThat(stretched(ChannelOrder.R, ChannelType.FLOAT, View.of(values)))
                .containsExactly(0, 51, 255, 0, 255);
        assertThat(stretched(ChannelOrder.R, ChannelType.FLOAT, View.of(new float[] {3, 3})))
                .containsExactly(0, 0);
        assertThat(stretched(ChannelOrder.R, ChannelType.SIGNED_INT32, View.of(new int[] {1 << 30, (1 << 30) + 1})))
                .containsExactly(0, 255);
    }

    @Test
    void stretchingIgnoresHotPixelsUnlessTheyAreAllThereIs() {
        int[] counts = IntStream.range(0, 100_000).map(k -> k % 6).toArray();
        counts[6] = Integer.MAX_VALUE;
        assertThat(stretched(ChannelOrder.R, ChannelType.SIGNED_INT32, View.of(counts)))
                .startsWith(0, 51, 102, 153, 204, 255, 255);

        int[] sparse = new int[100_000];
        sparse[1] = 10;
        sparse[2] = 2;
        assertThat(stretched(ChannelOrder.R, ChannelType.SIGNED_INT32, View.of(sparse)))
                .startsWith(0, 255, 51, 0);
    }

    @Test
    void coloursShareOneRangeAndAlphaKeepsItsOwn() {
        View bgra = View.of(new short[] {100, 120, 200, Short.MAX_VALUE}).reshape(Shape.of(1, 4));
        assertThat(stretched(ChannelOrder.BGRA, ChannelType.SIGNED_INT16, bgra)).containsExactly(255, 51, 0, 255);
    }

    @Test
    void codesReachABufferedImageUnchanged() {
        var format = new PixelFormat(ChannelOrder.SBGRA, ChannelType.UNORM_INT8);
        byte[] memory = {1, 2, 3, 4, 0, 0x10, 0x20, 0x30, -1};
        BufferedImage picture = BufferedImages.toBufferedImage(
                Image.of(MemorySegment.ofArray(memory), IMAGE_2D, format, Shape.of(2, 1), 5, 0));

        assertThat(picture.getRGB(0, 0, 1, 2, null, 0, 1)).containsExactly(0x04030201, 0xFF302010);
        assertThat(bytes(BufferedImages.fromBufferedImage(picture, arena)))
                .containsExactly(3, 2, 1, 4, 0x30, 0x20, 0x10, 255);
    }

    @Test
    void greyKeepsItsSixteenBitsAndItsGamma() {
        var source = new BufferedImage(2, 1, BufferedImage.TYPE_USHORT_GRAY);
        source.getRaster().setPixels(0, 0, 2, 1, new int[] {1001, 65_000});
        Image image = BufferedImages.fromBufferedImage(source, arena);

        assertThat(image.format()).isEqualTo(new PixelFormat(ChannelOrder.LUMINANCE, ChannelType.UNORM_INT16));
        assertThat(image.view().getLong(0, 1)).isEqualTo(65_000);
        assertThat(BufferedImages.toBufferedImage(image).getRaster().getPixels(0, 0, 2, 1, new int[2]))
                .containsExactly(1001, 65_000);
    }

    @Test
    void otherBufferedImagesArriveAsRgb() {
        for (int type : new int[] {BufferedImage.TYPE_3BYTE_BGR, BufferedImage.TYPE_BYTE_INDEXED}) {
            var source = new BufferedImage(1, 1, type);
            source.setRGB(0, 0, 0xFF3366CC);
            assertThat(bytes(BufferedImages.fromBufferedImage(source, arena))).containsExactly(0x33, 0x66, 0xCC);
        }
    }

    private static BufferedImage onePixel(int space, int transfer, int bits, boolean premultiplied, double... samples) {
        ColorSpace colours = ColorSpace.getInstance(space);
        boolean alpha = samples.length > colours.getNumComponents();
        int[] sizes = IntStream.generate(() -> bits).limit(samples.length).toArray();
        var model = new ComponentColorModel(colours, sizes, alpha, premultiplied, TRANSLUCENT, transfer);
        var image = new BufferedImage(model, model.createCompatibleWritableRaster(1, 1), premultiplied, null);
        image.getRaster().setPixel(0, 0, samples);
        return image;
    }

    private void assertArrives(BufferedImage source, ChannelType type, double... samples) {
        Image image = BufferedImages.fromBufferedImage(source, arena);
        double[] got = new double[samples.length];
        image.view().copyTo(View.of(got).reshape(image.view().shape()));
        assertThat(image.format().type()).isEqualTo(type);
        assertThat(got).containsExactly(samples);
    }

    @Test
    void signedAndFloatingSamplesKeepTheirValues() {
        assertArrives(onePixel(CS_GRAY, TYPE_SHORT, 16, false, -1000), ChannelType.SIGNED_INT16, -1000);
        assertArrives(onePixel(CS_GRAY, TYPE_INT, 32, false, 70_001), ChannelType.SIGNED_INT32, 70_001);
        assertArrives(onePixel(CS_GRAY, TYPE_FLOAT, 32, false, 1234.5), ChannelType.FLOAT, 1234.5);
        assertArrives(
                onePixel(CS_GRAY, TYPE_DOUBLE, 64, false, -7.25, 0.5), ChannelType.FLOAT, -7.25, -7.25, -7.25, 0.5);
        assertArrives(onePixel(CS_sRGB, TYPE_FLOAT, 32, false, -1, 0.25, 9), ChannelType.FLOAT, -1, 0.25, 9);
        assertArrives(onePixel(CS_sRGB, TYPE_FLOAT, 32, true, 1, 2, 3, 0.5), ChannelType.FLOAT, 2, 4, 6, 0.5);
    }

    @Test
    void unsignedSamplesOfAnyDepthKeepTheirBitsAndTheirGamma() {
        assertArrives(onePixel(CS_GRAY, TYPE_USHORT, 12, false, 1365), ChannelType.UNORM_INT16, 21_845);
        assertArrives(onePixel(CS_GRAY, TYPE_BYTE, 4, false, 5), ChannelType.UNORM_INT8, 85);
        assertArrives(onePixel(CS_GRAY, TYPE_BYTE, 8, true, 10, 51), ChannelType.UNORM_INT8, 50, 50, 50, 51);
        assertArrives(
                onePixel(CS_sRGB, TYPE_USHORT, 16, true, 1, 2, 3, 13_107), ChannelType.UNORM_INT16, 5, 10, 15, 13_107);

        var tenBits = new DirectColorModel(30, 0x3FF << 20, 0x3FF << 10, 0x3FF);
        var packed = new BufferedImage(tenBits, tenBits.createCompatibleWritableRaster(1, 1), false, null);
        packed.getRaster().setPixel(0, 0, new int[] {1, 341, 1023});
        assertArrives(packed, ChannelType.UNORM_INT16, 64, 21_845, 65_535);

        var every = new BufferedImage(65_536, 1, BufferedImage.TYPE_USHORT_GRAY);
        every.getRaster().setPixels(0, 0, 65_536, 1, IntStream.range(0, 65_536).toArray());
        assertArrives(
                every,
                ChannelType.UNORM_INT16,
                IntStream.range(0, 65_536).asDoubleStream().toArray());
    }

    @Test
    void samplesThatWouldChangeAreRefused() {
        Map.of(
                        "whether ints are signed", onePixel(CS_GRAY, TYPE_INT, 32, false, -1),
                        "too large for a float", onePixel(CS_GRAY, TYPE_DOUBLE, 64, false, 1e300),
                        "Premultiplied", onePixel(CS_GRAY, TYPE_SHORT, 16, true, 1, 2),
                        "grey or RGB", onePixel(ColorSpace.CS_CIEXYZ, TYPE_FLOAT, 32, false, 1, 2, 3))
                .forEach((cause, source) -> assertThatIllegalArgumentException()
                        .isThrownBy(() -> BufferedImages.fromBufferedImage(source, arena))
                        .withMessageContaining(cause));
    }

    @Test
    void wideIntegersMustBeGivenARangeFirst() {
        var format = new PixelFormat(ChannelOrder.R, ChannelType.SIGNED_INT16);
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> BufferedImages.toBufferedImage(Image.allocate(IMAGE_2D, format, Shape.of(1, 1), arena)))
                .withMessageContaining("stretchContrast");
    }
}
