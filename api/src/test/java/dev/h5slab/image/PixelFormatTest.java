package dev.h5slab.image;

import static dev.h5slab.image.ImageKind.IMAGE_1D;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.within;

import dev.h5slab.image.Sampler.Addressing;
import dev.h5slab.image.Sampler.Filtering;
import dev.h5slab.space.Shape;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Values worked from the OpenCL specification, for the formats and functions that PoCL lacks. */
class PixelFormatTest {
    private static Image row(ChannelOrder order, ChannelType type, long width) {
        return Image.allocate(IMAGE_1D, new PixelFormat(order, type), Shape.of(width), Arena.ofAuto());
    }

    private static Image bytes(ChannelOrder order, ChannelType type, byte... memory) {
        var format = new PixelFormat(order, type);
        Shape shape = Shape.of(memory.length / format.pixelSize());
        return Image.of(MemorySegment.ofArray(memory), IMAGE_1D, format, shape, 0, 0);
    }

    private static long[] longs(String text) {
        return Arrays.stream(text.split(" ")).mapToLong(Long::parseLong).toArray();
    }

    @ParameterizedTest
    @CsvSource({
        // The order, the memory after writing 5 6 7 8, what that reads as, and the border's alpha.
        "R, 5, 5 0 0 1, 1",
        "RX, 5 0, 5 0 0 1, 0",
        "A, 8, 0 0 0 8, 0",
        "RG, 5 6, 5 6 0 1, 1",
        "RGX, 5 6 0, 5 6 0 1, 0",
        "RA, 5 8, 5 0 0 8, 0",
        "RGB, 5 6 7, 5 6 7 1, 1",
        "RGBX, 5 6 7 0, 5 6 7 1, 0",
        "RGBA, 5 6 7 8, 5 6 7 8, 0",
        "BGRA, 7 6 5 8, 5 6 7 8, 0",
        "ARGB, 8 5 6 7, 5 6 7 8, 0",
        "ABGR, 8 7 6 5, 5 6 7 8, 0",
        "INTENSITY, 5, 5 5 5 5, 0",
        "LUMINANCE, 5, 5 5 5 1, 1"
    })
    void eachOrderPlacesFillsAndBordersItsChannels(ChannelOrder order, String stored, String read, int borderAlpha) {
        byte[] memory = new byte[order.channelCount()];
        Image integers = bytes(order, ChannelType.UNSIGNED_INT8, memory);
        Image floats = row(order, ChannelType.FLOAT, 1);
        integers.cursor().at(0).writeUnsigned(new long[] {5, 6, 7, 8});
        floats.cursor().at(0).writeFloat(new float[] {5, 6, 7, 8});
        Sampler border = Sampler.plain(Addressing.CLAMP, Filtering.NEAREST);
        long[] rgba = longs(read);

        assertThat(Arrays.toString(memory)).isEqualTo(Arrays.toString(longs(stored)));
        assertThat(integers.cursor().at(0).readUnsigned(new long[4])).containsExactly(rgba);
        assertThat(floats.cursor().at(0).readFloat(new float[4])).containsExactly(rgba[0], rgba[1], rgba[2], rgba[3]);
        assertThat(integers.cursor(border).at(-1).readUnsigned(new long[4])).containsExactly(0, 0, 0, borderAlpha);
        assertThat(floats.cursor(border).at(1).readFloat(new float[4])).containsExactly(0, 0, 0, borderAlpha);
    }

    @ParameterizedTest
    @CsvSource({
        // 1, 0.5, 0.25 and 0.4 scale to 31, 31.5 or 15.5, 7.75; or to 1023, 511.5, 255.75, 1.2.
        "RGB, UNORM_SHORT_565, 11111 100000 01000, 0.50793654, 0.2580645, 1",
        "RGBX, UNORM_SHORT_555, 11111 10000 01000, 0.516129, 0.2580645, 1",
        "RGB, UNORM_INT_101010, 1111111111 1000000000 0100000000, 0.50048876, 0.25024438, 1",
        "RGBA, UNORM_INT_101010_2, 1111111111 1000000000 0100000000 01, 0.50048876, 0.25024438, 0.33333334"
    })
    void packedTypesPutRedHighest(ChannelOrder order, ChannelType type, String bits, float g, float b, float a) {
        Image image = row(order, type, 1);
        image.cursor().at(0).writeFloat(new float[] {1, 0.5f, 0.25f, 0.4f});

        assertThat(image.view().getLong(0)).isEqualTo(Long.parseLong(bits.replace(" ", ""), 2));
        assertThat(image.cursor().at(0).readFloat(new float[4])).containsExactly(1, g, b, a);
    }

    @Test
    void normalisedWritesRoundHalfToEvenSaturateAndTakeNanAsZero() {
        byte[] memory = new byte[4];
        bytes(ChannelOrder.RGBA, ChannelType.UNORM_INT8, memory).cursor().at(0).writeFloat(new float[] {
            2.5f / 255, Float.NaN, Float.POSITIVE_INFINITY, -3
        });
        assertThat(memory).containsExactly(2, 0, 255, 0);

        PixelCursor signed =
                bytes(ChannelOrder.RGBA, ChannelType.SNORM_INT8, memory).cursor();
        signed.at(0).writeFloat(new float[] {-2, -1, Float.NaN, 9});
        assertThat(memory).containsExactly(-128, -127, 0, 127);
        assertThat(signed.readFloat(new float[4])).containsExactly(-1, -1, 0, 1);
    }

    @Test
    void srgbIsDecodedBeforeFilteringAndLeavesAlphaAlone() {
        byte[] memory = {0, 10, (byte) 188, 51, (byte) 255, 10, (byte) 188, 51};
        Image image = bytes(ChannelOrder.SBGRA, ChannelType.UNORM_INT8, memory);
        float[] between = image.cursor(Sampler.plain(Addressing.NONE, Filtering.LINEAR))
                .at(1f)
                .readFloat(new float[4]);
        assertThat(between).containsExactly(new float[] {0.5028865f, 0.00303527f, 0.5f, 0.2f}, within(1e-6f));

        image.cursor().at(0).writeFloat(new float[] {0.5f, Float.NaN, 7, 0.5f});
        assertThat(memory).startsWith(255, 0, 188, 128);
    }

    @Test
    void everySrgbCodeSurvivesAReadAndAWrite() {
        for (int code = 0; code < 256; code++) {
            byte[] memory = {(byte) code, 0, 0};
            PixelCursor cursor = bytes(ChannelOrder.SRGB, ChannelType.UNORM_INT8, memory)
                    .cursor()
                    .at(0);
            cursor.writeFloat(cursor.readFloat(new float[4]));
            assertThat(memory).containsExactly(code, 0, 0);
        }
    }

    @Test
    void halfFunctionsRoundToEvenAndKeepInfinity() {
        PixelCursor unorm = bytes(ChannelOrder.RG, ChannelType.UNORM_INT8, (byte) 85, (byte) 255)
                .cursor()
                .at(0);
        assertThat(unorm.readHalf(new short[4])).containsExactly(0x3555, 0x3C00, 0, 0x3C00);

        PixelCursor half =
                row(ChannelOrder.RGBA, ChannelType.HALF_FLOAT, 1).cursor().at(0);
        half.writeFloat(new float[] {1 + 0x1p-11f, 1 + 0x3p-11f, 1e6f, -2});
        assertThat(half.readHalf(new short[4])).containsExactly(0x3C00, 0x3C02, 0x7C00, 0xC000);

        PixelCursor depth =
                row(ChannelOrder.DEPTH, ChannelType.FLOAT, 1).cursor().at(0);
        depth.writeHalf(new short[] {0x3800, 0x3C00, 0x3C00, 0});
        assertThat(depth.readFloat(new float[4])).containsExactly(0.5f, 0, 0, 1);
    }

    @ParameterizedTest
    @CsvSource({"RGBA, UNORM_SHORT_565", "RGB, UNORM_INT_101010_2", "SRGBA, FLOAT", "DEPTH, UNORM_INT8"})
    void anOrderRefusesTypesThatOpenClDoesNotGiveIt(ChannelOrder order, ChannelType type) {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> new PixelFormat(order, type))
                .withMessageEndingWith("not " + type);
    }
}
