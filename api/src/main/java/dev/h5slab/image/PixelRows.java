package dev.h5slab.image;

import static dev.h5slab.image.ChannelOrder.ALPHA;

import java.util.Arrays;

/**
 * Reads and writes runs of neighbours along x as a cursor does single pixels, with an array for each channel. It serves
 * one thread.
 */
final class PixelRows {
    /** The most pixels in a run. */
    static final int LENGTH = 512;

    private final ViewPixels pixels;
    private final PixelCodec codec;
    private final int[] bits = new int[LENGTH];

    PixelRows(Image image) {
        pixels = image.pixels();
        codec = new PixelCodec(image.format());
    }

    /** The values of a run's channels in some format, as floats or, if they are plain integers, as longs. */
    static final class Values {
        final float[][] floats;
        final long[][] integers;
        private final ChannelOrder order;

        /** Has one array for each channel, and then those that stand in for a missing colour and a missing alpha. */
        Values(ChannelOrder order, boolean integer) {
            this.order = order;
            int rows = order.channelCount() + 2;
            floats = new float[rows][integer ? 0 : LENGTH];
            integers = new long[rows][integer ? LENGTH : 0];
            Arrays.fill(floats[rows - 1], 1);
            Arrays.fill(integers[rows - 1], 1);
        }

        /** The array that holds red, green, blue or alpha. */
        int indexOf(int component) {
            int channel = order.channelOf(component);
            return channel >= 0 ? channel : order.channelCount() + (component == ALPHA ? 1 : 0);
        }
    }

    void read(long x, long y, long z, int count, Values values) {
        for (int channel = 0; channel < codec.channelCount(); channel++) {
            pixels.loadRow(x, y, z, codec.elementOf(channel), bits, 0, count);
            if (codec.isInteger()) {
                codec.decodeIntegers(bits, channel, values.integers[channel], count);
            } else {
                codec.decodeFloats(bits, channel, values.floats[channel], count);
            }
        }
    }

    void write(long x, long y, long z, int count, Values values) {
        int channels = codec.channelCount();
        for (int channel = 0; channel < channels; channel++) {
            int from = values.indexOf(codec.componentOf(channel));
            if (codec.isInteger()) {
                codec.encodeIntegers(values.integers[from], channel, bits, count);
            } else {
                codec.encodeFloats(values.floats[from], channel, bits, count);
            }
            if (channel == channels - 1 || codec.elementOf(channel + 1) != codec.elementOf(channel)) {
                pixels.storeRow(x, y, z, codec.elementOf(channel), bits, count);
            }
        }
    }
}
