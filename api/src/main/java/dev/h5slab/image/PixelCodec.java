package dev.h5slab.image;

import java.util.Arrays;
import java.util.stream.IntStream;

/** Converts between the stored elements of a pixel and the values of its channels, by OpenCL's rules. */
final class PixelCodec {
    private static final float[] FROM_SRGB = srgbTable();

    private final ChannelType type;
    private final int channelCount;
    private final int padding;
    private final int[] channelOfComponent;
    private final int[] componentOfChannel;
    private final boolean srgb;
    private final boolean packed;

    /** For each channel of a packed type, its lowest bit and its greatest value. */
    private final int[] shifts;

    private final int[] masks;

    /** The range of an integer element. */
    private final long min;

    private final long max;

    PixelCodec(PixelFormat format) {
        ChannelOrder order = format.order();
        type = format.type();
        channelCount = order.channelCount();
        padding = order.paddingChannel();
        channelOfComponent = IntStream.range(0, 4).map(order::channelOf).toArray();
        componentOfChannel =
                IntStream.range(0, channelCount).map(order::componentOf).toArray();
        srgb = order.isSrgb();
        packed = type.isPacked();
        int[] widths = switch (type) {
            case UNORM_SHORT_565 -> new int[] {5, 6, 5, 0};
            case UNORM_SHORT_555 -> new int[] {5, 5, 5, 0};
            case UNORM_INT_101010 -> new int[] {10, 10, 10, 0};
            case UNORM_INT_101010_2 -> new int[] {10, 10, 10, 2};
            default -> new int[4];
        };
        shifts = IntStream.range(0, 4)
                .map(k -> Arrays.stream(widths, k + 1, 4).sum())
                .toArray();
        masks = Arrays.stream(widths).map(width -> (1 << width) - 1).toArray();
        long values = 1L << (Byte.SIZE * type.datatype().size());
        boolean signed = type.isSignedInteger() || type == ChannelType.SNORM_INT8 || type == ChannelType.SNORM_INT16;
        min = signed ? -values / 2 : 0;
        max = min + values - 1;
    }

    int channelCount() {
        return channelCount;
    }

    /** The channel that holds red, green, blue or alpha, or -1. */
    int channelOf(int component) {
        return channelOfComponent[component];
    }

    /** What a read yields for a channel at full strength. */
    long fullScale() {
        return type.isInteger() ? max : 1;
    }

    float decodeFloat(int[] elements, int channel) {
        if (channel == padding) {
            return 1;
        }
        if (packed) {
            return ((elements[0] >>> shifts[channel]) & masks[channel]) / (float) masks[channel];
        }
        int bits = elements[channel];
        if (srgb && channel != ChannelOrder.ALPHA) {
            return FROM_SRGB[bits & 0xFF];
        }
        return switch (type) {
            case FLOAT -> Float.intBitsToFloat(bits);
            case HALF_FLOAT -> Float.float16ToFloat((short) bits);
            case SNORM_INT8, SNORM_INT16 -> Math.max(-1, bits / (float) max);
            default -> (bits & (int) max) / (float) max;
        };
    }

    long decodeInteger(int[] elements, int channel) {
        if (channel == padding) {
            return 1;
        }
        return min < 0 ? elements[channel] : elements[channel] & max;
    }

    void encodeFloats(float[] rgba, int[] elements) {
        elements[0] = 0;
        for (int channel = 0; channel < channelCount; channel++) {
            float value = channel == padding ? 0 : rgba[componentOfChannel[channel]];
            if (packed) {
                elements[0] |= quantize(value, 0, masks[channel]) << shifts[channel];
            } else if (srgb && channel != ChannelOrder.ALPHA) {
                elements[channel] = toSrgb(value);
            } else {
                elements[channel] = switch (type) {
                    case FLOAT -> Float.floatToRawIntBits(value);
                    case HALF_FLOAT -> Float.floatToFloat16(value);
                    default -> quantize(value, min, max);
                };
            }
        }
    }

    void encodeIntegers(long[] rgba, int[] elements) {
        for (int channel = 0; channel < channelCount; channel++) {
            elements[channel] = channel == padding ? 0 : (int) Math.clamp(rgba[componentOfChannel[channel]], min, max);
        }
    }

    /** Rounds half to even and saturates. The cast makes NaN 0. */
    static int quantize(float value, long min, long max) {
        return (int) Math.clamp((long) Math.rint(value * (float) max), min, max);
    }

    private static int toSrgb(float linear) {
        double c = Math.clamp(linear, 0f, 1f);
        double encoded = c < 0.0031308 ? 12.92 * c : 1.055 * Math.pow(c, 1 / 2.4) - 0.055;
        return (int) (255 * encoded + 0.5);
    }

    private static float[] srgbTable() {
        float[] table = new float[256];
        for (int code = 0; code < table.length; code++) {
            double c = code / 255.0;
            table[code] = (float) (c <= 0.04045 ? c / 12.92 : Math.pow((c + 0.055) / 1.055, 2.4));
        }
        return table;
    }
}
