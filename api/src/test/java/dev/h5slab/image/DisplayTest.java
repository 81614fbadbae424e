package dev.h5slab.image;

import static dev.h5slab.image.ImageKind.IMAGE_1D;
import static dev.h5slab.image.ImageKind.IMAGE_2D;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.h5slab.space.Shape;
import dev.h5slab.view.View;
import java.awt.image.BufferedImage;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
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

    @Test
    void wideIntegersMustBeGivenARangeFirst() {
        var format = new PixelFormat(ChannelOrder.R, ChannelType.SIGNED_INT16);
        assertThatIllegalArgumentException()
                .isThrownBy(
                        () -> BufferedImages.toBufferedImage(Image.allocate(IMAGE_2D, format, Shape.of(1, 1), arena)))
                .withMessageContaining("stretchContrast");
    }
}
