package dev.h5slab.image;

import java.lang.foreign.SegmentAllocator;
import java.util.Arrays;
import java.util.SplittableRandom;

/** Maps the range of an image's colours linearly onto 8 bits. */
final class Contrast {
    /** The share of values at each end that is let saturate, so that a few hot pixels do not darken the rest. */
    private static final double TAIL = 0.005;

    private static final int SAMPLE_SIZE = 1 << 16;

    private final Image image;
    private final PixelCursor cursor;
    private final ChannelOrder order;
    private final int colourCount;
    private final float[] floats = new float[4];
    private final long[] integers = new long[4];
    private final double[] rgba = new double[4];
    private double low = Double.POSITIVE_INFINITY;
    private double high = Double.NEGATIVE_INFINITY;

    Contrast(Image source) {
        ChannelOrder given = source.format().order().withoutSrgb();
        order = given.channelCount() == 1 ? ChannelOrder.LUMINANCE : given;
        colourCount = order == ChannelOrder.LUMINANCE ? 1 : 3;
        image = Image.of(
                source.view(),
                source.kind(),
                new PixelFormat(order, source.format().type()));
        cursor = image.cursor();
    }

    Image stretch(double black, double white, SegmentAllocator allocator) {
        if (Double.isInfinite(black) || Double.isInfinite(white)) {
            findRange();
        }
        double one = switch (image.format().type()) {
            case UNORM_INT8 -> 0xFF;
            case UNORM_INT16 -> 0xFFFF;
            case SNORM_INT8 -> Byte.MAX_VALUE;
            case SNORM_INT16 -> Short.MAX_VALUE;
            default -> 1;
        };
        low = Double.isFinite(black) ? black / one : Math.min(low, Math.nextDown(white / one));
        high = Double.isFinite(white) ? white / one : Math.max(high, low);
        PixelFormat colour = order.hasAlpha() ? PixelFormat.RGBA8 : PixelFormat.RGB8;
        Image result =
                Image.allocate(image.kind(), colourCount == 1 ? PixelFormat.GREY8 : colour, image.shape(), allocator);
        PixelCursor target = result.cursor();
        double opaque = new PixelCodec(image.format()).fullScale();
        image.forEachPixel((x, y, z) -> {
            read(x, y, z);
            for (int k = 0; k < colourCount; k++) {
                floats[k] = order.channelOf(k) < 0 ? 0 : (float) ((rgba[k] - low) / (high - low));
            }
            floats[ChannelOrder.ALPHA] = (float) (rgba[ChannelOrder.ALPHA] / opaque);
            target.moveInside(x, y, z).writeFloat(floats);
        });
        return result;
    }

    private void findRange() {
        double[] sample = new double[SAMPLE_SIZE];
        long[] seen = {0};
        // A reservoir, because every n-th pixel could fall on a pattern in the image.
        var random = new SplittableRandom(0);
        image.forEachPixel((x, y, z) -> {
            read(x, y, z);
            for (int k = 0; k < colourCount; k++) {
                if (order.channelOf(k) >= 0 && Double.isFinite(rgba[k])) {
                    low = Math.min(low, rgba[k]);
                    high = Math.max(high, rgba[k]);
                    long slot = seen[0] < SAMPLE_SIZE ? seen[0] : random.nextLong(seen[0] + 1);
                    if (slot < SAMPLE_SIZE) {
                        sample[(int) slot] = rgba[k];
                    }
                    seen[0]++;
                }
            }
        });
        int count = (int) Math.min(seen[0], SAMPLE_SIZE);
        int tail = (int) (count * TAIL);
        Arrays.sort(sample, 0, count);
        // In a sparse image the tails are all there is to see.
        if (tail > 0 && sample[tail] < sample[count - 1 - tail]) {
            low = sample[tail];
            high = sample[count - 1 - tail];
        }
    }

    private void read(long x, long y, long z) {
        boolean integer = image.format().type().isInteger();
        if (integer) {
            cursor.moveInside(x, y, z).readIntegers(integers);
        } else {
            cursor.moveInside(x, y, z).readFloat(floats);
        }
        for (int k = 0; k < rgba.length; k++) {
            rgba[k] = integer ? (double) integers[k] : floats[k];
        }
    }
}
