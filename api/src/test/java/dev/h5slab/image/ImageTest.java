package dev.h5slab.image;

import static dev.h5slab.image.ImageKind.IMAGE_1D;
import static dev.h5slab.image.ImageKind.IMAGE_1D_ARRAY;
import static dev.h5slab.image.ImageKind.IMAGE_2D;
import static dev.h5slab.image.ImageKind.IMAGE_2D_ARRAY;
import static dev.h5slab.image.ImageKind.IMAGE_3D;
import static dev.h5slab.image.PixelFormat.GREY8;
import static dev.h5slab.space.Slice.all;
import static dev.h5slab.space.Slice.at;
import static dev.h5slab.space.Slice.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import dev.h5slab.image.Sampler.Addressing;
import dev.h5slab.image.Sampler.Filtering;
import dev.h5slab.space.Shape;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.List;
import org.junit.jupiter.api.Test;

class ImageTest {
    private static final PixelFormat INDEX = new PixelFormat(ChannelOrder.R, ChannelType.UNSIGNED_INT8);
    private static final PixelFormat FLOAT = new PixelFormat(ChannelOrder.R, ChannelType.FLOAT);

    private final Arena arena = Arena.ofAuto();
    private final Image ramp = Image.of(View.of(new float[] {10, 20, 30, 40}), IMAGE_1D, FLOAT);

    /** Each byte holds its own offset. */
    private static MemorySegment offsets(int size) {
        byte[] bytes = new byte[size];
        for (int k = 0; k < size; k++) {
            bytes[k] = (byte) k;
        }
        return MemorySegment.ofArray(bytes);
    }

    private static Image image(PixelFormat format, byte... bytes) {
        return Image.of(
                MemorySegment.ofArray(bytes), IMAGE_1D, format, Shape.of(bytes.length / format.pixelSize()), 0, 0);
    }

    private static long index(PixelCursor cursor) {
        return cursor.readUnsigned(new long[4])[0];
    }

    private float sample(Sampler sampler, float x) {
        return ramp.cursor(sampler).at(x).readFloat(new float[4])[0];
    }

    @Test
    void pitchesPlaceRowsAndSlicesAndTheLastRowNeedsNoPadding() {
        Image volume = Image.of(offsets(124), IMAGE_3D, INDEX, Shape.of(2, 3, 4), 10, 100);
        Image rows = Image.of(offsets(124), IMAGE_1D_ARRAY, INDEX, Shape.of(3, 4), 0, 50);

        assertThat(index(volume.cursor().at(3, 2, 1))).isEqualTo(123);
        assertThat(index(rows.cursor().at(1, 2))).isEqualTo(101);
        assertThatIndexOutOfBoundsException()
                .isThrownBy(() -> Image.of(offsets(123), IMAGE_3D, INDEX, Shape.of(2, 3, 4), 10, 100));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Image.of(offsets(124), IMAGE_3D, INDEX, Shape.of(2, 3, 4), 10, 29))
                .withMessage("The slice pitch is 29 bytes, but a slice takes 30");
    }

    @Test
    void aSubImageSharesMemoryAndHasItsOwnEdges() {
        Image volume = Image.of(offsets(124), IMAGE_3D, INDEX, Shape.of(2, 3, 4), 10, 100);
        Image part = volume.slice(at(1), range(1, 3), range(1, 3));
        part.cursor().at(1, 0).writeUnsigned(new long[] {7, 0, 0, 0});

        assertThat(part.kind()).isEqualTo(IMAGE_2D);
        assertThat(index(volume.cursor().at(2, 1, 1))).isEqualTo(7);
        assertThat(index(part.cursor(Sampler.plain(Addressing.CLAMP_TO_EDGE, Filtering.NEAREST))
                        .at(-5, 9)))
                .isEqualTo(121);
    }

    @Test
    void queriesFollowTheKind() {
        Image layers = Image.allocate(IMAGE_2D_ARRAY, PixelFormat.RGB8, Shape.of(2, 3, 4), arena);
        Image volume = Image.allocate(IMAGE_3D, GREY8, Shape.of(2, 3, 4), arena);
        Image rows = layers.slice(all(), at(0));

        assertThat(List.of(layers.width(), layers.height(), layers.depth(), layers.arraySize()))
                .containsExactly(4L, 3L, 1L, 2L);
        assertThat(List.of(volume.depth(), volume.arraySize(), rows.height(), rows.arraySize()))
                .containsExactly(2L, 1L, 1L, 2L);
        assertThat(layers.dimensions()).containsExactly(4, 3);
        assertThat(volume.dimensions()).containsExactly(4, 3, 2);
        assertThat(rows.kind()).isEqualTo(IMAGE_1D_ARRAY);
        assertThat(layers.view().shape()).isEqualTo(Shape.of(2, 3, 4, 3));
        assertThat(volume.view().shape()).isEqualTo(Shape.of(2, 3, 4));
    }

    @Test
    void aViewMustMatchTheFormat() {
        View signed = View.of(new byte[6]).reshape(Shape.of(2, 3));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Image.of(signed, IMAGE_2D, GREY8))
                .withMessageContaining("View.as");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Image.of(signed.as(GREY8.type().datatype()), IMAGE_2D, PixelFormat.RGB8))
                .withMessageContaining("one of length 3");
        assertThatIllegalArgumentException().isThrownBy(() -> ramp.slice(range(1, 1)));
    }

    @Test
    void withoutAddressingOnlyWeightlessNeighboursMayLieOutside() {
        Sampler linear = Sampler.plain(Addressing.NONE, Filtering.LINEAR);
        assertThat(sample(linear, 0.5f)).isEqualTo(10);
        assertThat(sample(linear, 3.5f)).isEqualTo(40);
        assertThatIndexOutOfBoundsException().isThrownBy(() -> sample(linear, 3.51f));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> sample(linear, 0.49f));
    }

    @Test
    void extremeCoordinatesStayWithinTheFormulae() {
        Sampler edge = Sampler.normalized(Addressing.CLAMP_TO_EDGE, Filtering.LINEAR);
        assertThat(sample(edge, Float.MAX_VALUE)).isEqualTo(40);
        assertThat(sample(edge, -Float.MAX_VALUE)).isEqualTo(10);
        assertThat(sample(Sampler.normalized(Addressing.REPEAT, Filtering.NEAREST), -1e-20f))
                .isEqualTo(10);
        assertThat(sample(Sampler.normalized(Addressing.REPEAT, Filtering.LINEAR), 0))
                .isEqualTo(25);
        assertThat(sample(Sampler.normalized(Addressing.MIRRORED_REPEAT, Filtering.NEAREST), 1))
                .isEqualTo(40);
    }

    @Test
    void layersRoundHalfToEvenAndAreClamped() {
        PixelCursor cursor = Image.of(offsets(4), IMAGE_1D_ARRAY, INDEX, Shape.of(4, 1), 0, 0)
                .cursor(Sampler.normalized(Addressing.REPEAT, Filtering.NEAREST));
        assertThat(List.of(0.5f, 1.5f, 2.5f, 9f, -9f))
                .map(layer -> index(cursor.at(0f, layer)))
                .containsExactly(0L, 2L, 2L, 3L, 0L);
    }

    @Test
    void whatOpenClLeavesUndefinedThrows() {
        Sampler linear = Sampler.plain(Addressing.CLAMP, Filtering.LINEAR);
        assertThatIllegalArgumentException().isThrownBy(() -> sample(linear, Float.NaN));
        assertThatIllegalArgumentException().isThrownBy(() -> sample(linear, Float.NEGATIVE_INFINITY));
        assertThatIllegalArgumentException().isThrownBy(() -> Sampler.plain(Addressing.REPEAT, Filtering.NEAREST));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ramp.cursor(linear).at(1));
        assertThatIllegalArgumentException().isThrownBy(() -> ramp.cursor().at(1f));
        assertThatIllegalArgumentException().isThrownBy(() -> ramp.cursor().at(1, 0));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> image(INDEX, (byte) 1).cursor(linear));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> ramp.cursor().at(4));
        assertThatIllegalStateException().isThrownBy(() -> ramp.cursor().at(0).readHalf(new short[4]));
        assertThatIllegalStateException()
                .isThrownBy(() -> ramp.cursor(linear).at(1f).writeFloat(new float[4]));
        assertThatIllegalStateException()
                .isThrownBy(() -> image(INDEX, (byte) 1).cursor().at(0).readInt(new int[4]))
                .withMessageContaining("use readUnsigned");
    }

    @Test
    void aFailedMoveLeavesNoPositionToWriteTo() {
        PixelCursor cursor = ramp.cursor().at(0);
        assertThatIndexOutOfBoundsException().isThrownBy(() -> cursor.at(-1));
        assertThatIllegalStateException().isThrownBy(() -> cursor.writeFloat(new float[4]));
    }

    @Test
    void copyingReordersChannels() {
        byte[] rgb = new byte[3];
        image(new PixelFormat(ChannelOrder.BGRA, ChannelType.UNORM_INT8), new byte[] {1, 2, 3, 4})
                .copyTo(image(PixelFormat.RGB8, rgb));
        assertThat(rgb).containsExactly(3, 2, 1);

        image(new PixelFormat(ChannelOrder.ABGR, ChannelType.SIGNED_INT8), new byte[] {1, 2, -3, 4})
                .copyTo(image(new PixelFormat(ChannelOrder.RGB, ChannelType.UNSIGNED_INT8), rgb));
        assertThat(rgb).containsExactly(4, 0, 2);
        assertThatIllegalArgumentException().isThrownBy(() -> ramp.copyTo(image(INDEX, new byte[4])));
    }

    @Test
    void aLookUpPicksColoursAndNamesAMissingEntry() {
        Image palette = image(PixelFormat.RGB8, new byte[] {1, 2, 3, 4, 5, 6});
        assertThat(image(INDEX, new byte[] {1, 0})
                        .lookUp(palette, arena)
                        .view()
                        .segment()
                        .asByteBuffer())
                .isEqualTo(ByteBuffer.wrap(new byte[] {4, 5, 6, 1, 2, 3}));
        assertThatIndexOutOfBoundsException()
                .isThrownBy(() -> image(INDEX, (byte) 200).lookUp(palette, arena))
                .withMessage("A pixel has the index 200, but the palette has 2 entries");
    }
}
