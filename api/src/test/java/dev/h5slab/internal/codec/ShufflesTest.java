package dev.h5slab.internal.codec;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.h5slab.internal.codec.filter.BitshuffleCodec;
import dev.h5slab.storage.Filter;
import java.io.ByteArrayOutputStream;
import java.util.Arrays;
import java.util.Random;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Compares the tiled shuffles with their definitions, on both sides of every tile's edge. */
class ShufflesTest {
    private static final int[] COUNTS = {
        1, 2, 7, 8, 9, 63, 64, 65, 200, 2047, 2048, 2056, 4097, 8200, 16_411, 32_768, 65_800, 131_144
    };

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 16, 31, 32, 33, 255, 256, 257, 258, 260, 515})
    void bytesGoWhereTheDefinitionSays(int width) {
        Random random = new Random(width);
        for (int count : COUNTS) {
            if (count * width < 300_000) {
                byte[] raw = Samples.noise(random, count * width + random.nextInt(width));
                byte[] expected = raw.clone();
                for (int i = 0; i < count * width; i++) {
                    expected[i % width * count + i / width] = raw[i];
                }
                check(Samples.pipeline(width, raw.length, Filter.shuffle()), raw, expected);
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 2, 3, 4, 5, 6, 7, 8, 9, 13, 16, 31, 32, 33, 255, 256, 257, 258, 260, 515})
    void bitsGoWhereTheDefinitionSays(int width) {
        Random random = new Random(width);
        Filter oneBlock = Filter.of(BitshuffleCodec.ID, 1 << 20, 0);
        for (int count : COUNTS) {
            if (count * width < 300_000) {
                byte[] raw = Samples.noise(random, count * width);
                check(Samples.pipeline(width, raw.length, oneBlock), raw, bitPlanes(raw, width, count / 8 * 8));
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"1, 8", "1, 64", "2, 4096", "2, 200", "3, 128", "8, 1024", "13, 624", "300, 64", "4, 20032"})
    void eachBlockGetsBitPlanesOfItsOwn(int width, int block) {
        byte[] raw = Samples.noise(new Random(block), 150_011 / width * width);
        var expected = new ByteArrayOutputStream();
        for (int at = 0; at < raw.length; at += block * width) {
            byte[] part = Arrays.copyOfRange(raw, at, Math.min(raw.length, at + block * width));
            expected.writeBytes(bitPlanes(part, width, part.length / width / 8 * 8));
        }
        check(
                Samples.pipeline(width, raw.length, Filter.of(BitshuffleCodec.ID, block, 0)),
                raw,
                expected.toByteArray());
    }

    private static byte[] bitPlanes(byte[] raw, int width, int count) {
        byte[] planes = new byte[raw.length];
        for (int element = 0; element < count; element++) {
            for (int bit = 0; bit < 8 * width; bit++) {
                int value = raw[element * width + bit / 8] >> bit % 8 & 1;
                planes[(bit * count + element) / 8] |= (byte) (value << element % 8);
            }
        }
        System.arraycopy(raw, count * width, planes, count * width, raw.length - count * width);
        return planes;
    }

    private static void check(Pipeline pipeline, byte[] raw, byte[] expected) {
        assertArrayEquals(expected, Samples.encode(pipeline, raw), "shuffling " + raw.length + " bytes");
        assertArrayEquals(raw, Samples.decode(pipeline, expected, raw.length), "unshuffling " + raw.length + " bytes");
    }
}
