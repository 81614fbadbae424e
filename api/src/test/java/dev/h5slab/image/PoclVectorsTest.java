package dev.h5slab.image;

import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.image.Sampler.Addressing;
import dev.h5slab.image.Sampler.Filtering;
import dev.h5slab.space.Shape;
import java.io.IOException;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Replays what PoCL's kernels did. The generator beside the vectors describes the lines. */
class PoclVectorsTest {
    private static final float FILTER_TOLERANCE = 1e-5f;

    private Image image;
    private byte[] memory;

    @Test
    void readsAndWritesAgreeWithPocl() throws IOException {
        Path vectors = Path.of(System.getProperty("h5slab.fixtures"), "images", "pocl-vectors.txt");
        List<String> disagreements = new ArrayList<>();
        int checked = 0;
        for (String line : Files.readAllLines(vectors)) {
            String[] f = line.split(" ");
            if (f[0].equals("image")) {
                open(f);
            } else if (!f[0].equals("#")) {
                checked++;
                String ours = f[0].equals("write") ? checkWrite(f) : checkRead(f);
                if (!ours.isEmpty()) {
                    disagreements.add("\n" + image + ": " + line + " but " + ours);
                }
            }
        }
        assertThat(disagreements).isEmpty();
        assertThat(checked).isGreaterThan(2000);
    }

    private void open(String[] f) {
        List<Long> size = Arrays.stream(f[4].split(",")).map(Long::valueOf).toList();
        Shape shape = Shape.of(size.reversed().stream().mapToLong(n -> n).toArray());
        memory = HexFormat.of().parseHex(f[5]);
        var format = new PixelFormat(ChannelOrder.valueOf(f[2]), ChannelType.valueOf(f[3]));
        image = Image.of(MemorySegment.ofArray(memory), ImageKind.valueOf(f[1]), format, shape, 0, 0);
    }

    /** Returns our value if it differs, and otherwise nothing. */
    private String checkRead(String[] f) {
        boolean sampled = f[0].equals("read");
        PixelCursor cursor = sampled
                ? image.cursor(
                        new Sampler(Boolean.parseBoolean(f[1]), Addressing.valueOf(f[2]), Filtering.valueOf(f[3])))
                : image.cursor();
        int[] point = words(f[f.length - 2]);
        int[] expected = words(f[f.length - 1]);
        if (sampled && f[4].equals("float")) {
            move(cursor, floats(point));
        } else {
            move(cursor, point);
        }
        ChannelType type = image.format().type();
        if (image.format().order() == ChannelOrder.R) {
            // The specification gives R an alpha of 1 everywhere, and PoCL does not.
            expected[3] = type.isInteger() ? 1 : Float.floatToIntBits(1);
        }
        if (type.isSignedInteger()) {
            int[] ours = cursor.readInt(new int[4]);
            return Arrays.equals(ours, expected) ? "" : Arrays.toString(ours);
        }
        if (type.isUnsignedInteger()) {
            long[] ours = cursor.readUnsigned(new long[4]);
            return Arrays.equals(ours, unsigned(expected)) ? "" : Arrays.toString(ours);
        }
        float[] ours = cursor.readFloat(new float[4]);
        float[] theirs = floats(expected);
        boolean linear = sampled && f[3].equals("LINEAR");
        boolean close = IntStream.range(0, 4)
                .allMatch(k -> Math.abs(ours[k] - theirs[k]) <= (linear ? FILTER_TOLERANCE : Math.ulp(theirs[k])));
        return close ? "" : Arrays.toString(ours) + " is not " + Arrays.toString(theirs);
    }

    private String checkWrite(String[] f) {
        int[] point = words(f[1]);
        int[] colour = words(f[2]);
        PixelCursor cursor = move(image.cursor(), point);
        ChannelType type = image.format().type();
        if (type.isSignedInteger()) {
            cursor.writeInt(colour);
        } else if (type.isUnsignedInteger()) {
            cursor.writeUnsigned(unsigned(colour));
        } else {
            cursor.writeFloat(floats(colour));
        }
        int pixel = 0;
        for (int axis = 0; axis < point.length; axis++) {
            pixel = pixel * (int) image.shape().length(axis) + point[point.length - 1 - axis];
        }
        int size = (int) image.format().pixelSize();
        String ours = HexFormat.of().formatHex(memory, pixel * size, (pixel + 1) * size);
        return ours.equals(f[3]) ? "" : ours;
    }

    private static PixelCursor move(PixelCursor cursor, int[] p) {
        return p.length == 1 ? cursor.at(p[0]) : p.length == 2 ? cursor.at(p[0], p[1]) : cursor.at(p[0], p[1], p[2]);
    }

    private static PixelCursor move(PixelCursor cursor, float[] p) {
        return p.length == 1 ? cursor.at(p[0]) : p.length == 2 ? cursor.at(p[0], p[1]) : cursor.at(p[0], p[1], p[2]);
    }

    private static int[] words(String field) {
        return Arrays.stream(field.split(","))
                .mapToInt(HexFormat::fromHexDigits)
                .toArray();
    }

    private static long[] unsigned(int[] words) {
        return Arrays.stream(words).mapToLong(Integer::toUnsignedLong).toArray();
    }

    private static float[] floats(int[] words) {
        float[] floats = new float[words.length];
        for (int k = 0; k < words.length; k++) {
            floats[k] = Float.intBitsToFloat(words[k]);
        }
        return floats;
    }
}
