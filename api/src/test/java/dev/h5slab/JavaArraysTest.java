package dev.h5slab;

import static dev.h5slab.Failures.assertFails;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.h5slab.error.Hdf5Exception.Kind;
import dev.h5slab.image.StoredImage;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Storage;
import dev.h5slab.table.Table;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.type.Length;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.math.BigInteger;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class JavaArraysTest {
    private final Hdf5File file = Hdf5File.createInMemory();

    @AfterEach
    void close() {
        file.close();
    }

    private Dataset cube(String name, Storage storage) {
        return file.write(name, View.of(IntStream.range(0, 12).toArray()).reshape(Shape.of(2, 3, 2)), storage);
    }

    @Test
    void nestedArraysHaveTheShapeOfWhatIsRead() {
        Dataset cube = cube("cube", Storage.contiguous());
        assertThat(cube.readArray(long[][][].class)).isDeepEqualTo(new long[][][] {
            {{0, 1}, {2, 3}, {4, 5}}, {{6, 7}, {8, 9}, {10, 11}}
        });
        assertThat(cube.select(Slice.all(), Slice.at(1)).readArray(double[][].class))
                .isDeepEqualTo(new double[][] {{2, 3}, {8, 9}});
        assertThat(cube.select(Slice.all(), Slice.range(0, 0)).readArray(int[][][].class))
                .isDeepEqualTo(new int[2][0][]);
        assertThat(file.write("text", new String[][] {{"a"}, {"b"}}).readArray(String[][].class))
                .isDeepEqualTo(new String[][] {{"a"}, {"b"}});
        assertThatIllegalArgumentException()
                .isThrownBy(() -> cube.readArray(int[][].class))
                .withMessageContaining("(2, 3, 2)");
    }

    @Test
    void unsignedNumbersGiveTheirBitsOnlyOnRequest() {
        Datatype bigEndian = Datatype.UINT16.withOrder(ByteOrder.BIG_ENDIAN);
        Dataset pixels = file.write("pixels", new int[][] {{1, 65_535}}, bigEndian, Storage.contiguous());

        assertThat(pixels.type()).isEqualTo(bigEndian);
        assertThat(pixels.readBits(short[][].class)).isDeepEqualTo(new short[][] {{1, -1}});
        assertFails(Kind.CONVERSION, () -> pixels.readArray(short[].class));
        assertThatIllegalArgumentException().isThrownBy(() -> pixels.readBits(int[].class));
        assertFails(Kind.CONVERSION, () -> file.write("bad", new int[] {-1}, bigEndian, Storage.contiguous()));
        assertThat(file.names()).containsExactly("pixels");
    }

    @Test
    void dataNeedNotTellItsTypeIfOneIsChosen() {
        Storage plain = Storage.contiguous();
        BigInteger largest = BigInteger.TWO.pow(64).subtract(BigInteger.ONE);
        assertThat(file.write("mixed", List.of(1, 2.0, largest), Datatype.UINT64, plain)
                        .readValues())
                .containsExactly(BigInteger.ONE, BigInteger.TWO, largest);
        assertThat(file.write("none", List.of(), Datatype.UINT8, plain).shape()).isEqualTo(Shape.of(0));
        Datatype pair = Datatype.compound().add("a", Datatype.INT8);
        assertThat(file.write("maps", List.of(Map.of("a", 7)), pair, plain)
                        .column("a")
                        .readInts())
                .containsExactly(7);
    }

    @Test
    void aMissingArrayKeepsItsPlacesAmongFlatValues() {
        record Span(@Length(2) Optional<long[]> ends) {}
        List<Span> spans = List.of(new Span(Optional.empty()), new Span(Optional.of(new long[] {1, 2})));
        assertThat(Table.write(file, "spans", Span.class, spans)
                        .dataset()
                        .column("ends")
                        .readAs(Long.class))
                .containsExactly(null, null, 1L, 2L);
    }

    @Test
    void aDatasetIsReplacedOnlyByAWholeOne() {
        file.replaceDataset("g/d", new int[] {1}, Storage.contiguous());
        assertThatIllegalArgumentException()
                .isThrownBy(() -> file.replaceDataset("g/d", new String[] {"a\0b"}, Storage.contiguous()));
        assertThat(file.dataset("g/d").readInts()).containsExactly(1);

        assertThat(file.replaceDataset("g/d/", new String[] {"a", "b"}, Storage.chunked())
                        .path())
                .isEqualTo("/g/d");
        assertThat(file.dataset("g/d").readStrings()).containsExactly("a", "b");
        assertThat(file.group("g").names()).containsExactly("d");
        assertFails(Kind.WRONG_KIND, () -> file.replaceDataset("g", 1, Storage.contiguous()));
    }

    @Test
    void indexesAlongAnAxisKeepTheirOrderOnEveryKindOfStorage() {
        Dataset chunked = cube("chunked", Storage.chunked(1, 2, 1).deflate(1));
        for (Dataset cube :
                List.of(cube("plain", Storage.contiguous()), chunked, file.concatenate("v", 0, List.of(chunked)))) {
            assertThat(cube.select(Selection.indexesAlong(1, new long[] {2, 0, 2}))
                            .readArray(int[][][].class))
                    .isDeepEqualTo(new int[][][] {{{4, 5}, {0, 1}, {4, 5}}, {{10, 11}, {6, 7}, {10, 11}}});
            assertThat(cube.select(Selection.indexesAlong(2, new long[] {1})).readValues())
                    .containsExactly(1L, 3L, 5L, 7L, 9L, 11L);
            assertThatThrownBy(() -> cube.select(Selection.indexesAlong(0, new long[] {2})))
                    .isInstanceOf(IndexOutOfBoundsException.class);
        }
        View source = View.of(IntStream.range(20, 32).toArray()).reshape(Shape.of(2, 3, 2));
        chunked.write(Selection.indexesAlong(0, new long[] {1, 0}), source.flip(2));
        assertThat(chunked.readInts()).containsExactly(27, 26, 29, 28, 31, 30, 21, 20, 23, 22, 25, 24);
    }

    @Test
    void aViewOfAnEnumGivesItsNames() {
        View modes = View.of(new byte[] {1, 7}).as(EnumType.of(Datatype.UINT8, "IDLE", "BUSY"));
        assertThat(modes.getString(0)).isEqualTo("BUSY");
        assertFails(Kind.CONVERSION, () -> modes.getString(1));
    }

    @Test
    void oneTimePointAndChannelOfAHyperstackIsAnImage() {
        Shape tczyx = Shape.of(2, 2, 2, 1, 3);
        Dataset stack = file.write(
                "stack", View.of(IntStream.range(0, 24).toArray()).reshape(tczyx), Storage.chunked(1, 1, 1, 1, 2));
        StoredImage volume = StoredImage.open(stack, Slice.at(1), Slice.at(0));
        StoredImage plane = StoredImage.open(stack, Slice.all(), Slice.at(1), Slice.at(1), Slice.at(0));
        try (Arena arena = Arena.ofConfined()) {
            assertThat(volume.shape()).isEqualTo(Shape.of(2, 1, 3));
            assertThat(volume.read(arena).view().segment().toArray(JAVA_INT)).containsExactly(12, 13, 14, 15, 16, 17);
            assertThat(plane.read(arena).view().segment().toArray(JAVA_INT)).containsExactly(9, 10, 11, 21, 22, 23);
            assertThat(volume.cache(1 << 20, arena).cursor().at(2, 0, 1).readInt(new int[4])[0])
                    .isEqualTo(17);
        }
        assertThatIllegalArgumentException().isThrownBy(() -> StoredImage.open(stack, Slice.at(0), Slice.range(0, 1)));
    }
}
