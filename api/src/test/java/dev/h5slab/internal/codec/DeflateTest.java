package dev.h5slab.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.h5slab.storage.Filter;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.util.List;
import java.util.Random;
import java.util.function.IntUnaryOperator;
import java.util.zip.Deflater;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Noise at the start of a chunk is stored as it is, and what only looks like noise must not be. */
class DeflateTest {
    private static final int SIZE = 300_000;
    private static final byte[] NOISE = Samples.noise(new Random(1), SIZE);

    private static List<Named<IntUnaryOperator>> contents() {
        return List.of(
                Named.of("noise", i -> NOISE[i]),
                Named.of("noise and then small values", i -> i < 150_000 ? NOISE[i] : NOISE[i] & 3),
                Named.of("a counter", i -> i),
                Named.of("each value four times", i -> NOISE[i / 4]),
                Named.of("rows that repeat", i -> NOISE[i % 6000]),
                Named.of("long rows that repeat", i -> NOISE[i % 30_000]),
                Named.of("every second row repeated", i -> NOISE[i / 10_000 * 5000 + i % 5000]),
                Named.of("seven bits", i -> NOISE[i] & 127),
                Named.of("gaps of zeros", i -> i % 32_768 > 28_000 ? 0 : NOISE[i]),
                Named.of("quieter stretches", i -> i % 32_768 > 24_000 ? NOISE[i] & 63 : NOISE[i]));
    }

    @ParameterizedTest
    @MethodSource("contents")
    void zlibReadsTheStreamWhichIsAtMostTwoPercentLargerThanItsOwn(IntUnaryOperator content) throws IOException {
        byte[] raw = new byte[SIZE];
        for (int i = 0; i < SIZE; i++) {
            raw[i] = (byte) content.applyAsInt(i);
        }
        var reference = new ByteArrayOutputStream();
        var zlib = new Deflater(4);
        try (var stream = new DeflaterOutputStream(reference, zlib)) {
            stream.write(raw);
        } finally {
            zlib.end();
        }
        Pipeline pipeline = Samples.pipeline(1, SIZE, Filter.deflate(4));
        byte[] stored = Samples.encode(pipeline, raw);
        assertArrayEquals(raw, new InflaterInputStream(new ByteArrayInputStream(stored)).readAllBytes());
        assertArrayEquals(raw, Samples.decode(pipeline, stored, SIZE));
        assertThat(stored.length).isLessThan(reference.size() + reference.size() / 50 + 100);
    }

    @Test
    void onlyTheHighLevelsCompressNoiseForTheLastPercent() {
        var random = new Random(2);
        byte[] raw = new byte[SIZE];
        for (int i = 0; i < SIZE; i++) {
            raw[i] = (byte) random.nextInt(246);
        }
        assertThat(Samples.encode(Samples.pipeline(1, SIZE, Filter.deflate(6)), raw).length)
                .isGreaterThan(SIZE - 200);
        assertThat(Samples.encode(Samples.pipeline(1, SIZE, Filter.deflate(7)), raw).length)
                .isLessThan(SIZE - 500);
    }
}
