package dev.h5slab.image;

/**
 * The channels of a pixel in the order of memory. A read always yields red, green, blue and alpha: a missing colour is
 * 0 and a missing alpha is 1. A channel named X takes room but holds nothing, and makes the border transparent.
 */
public enum ChannelOrder {
    R("r"),
    RX("rx"),
    A("a"),
    RG("rg"),
    RGX("rgx"),
    RA("ra"),
    RGB("rgb"),
    RGBX("rgbx"),
    RGBA("rgba"),
    BGRA("bgra"),
    ARGB("argb"),
    ABGR("abgr"),
    /** One value, read as all of red, green, blue and alpha. */
    INTENSITY("i"),
    /** One value, read as red, green and blue. */
    LUMINANCE("l"),
    /** One value, read as red. */
    DEPTH("r"),
    /** Colours that are decoded from sRGB before filtering, and encoded when written. */
    SRGB("rgb"),
    SRGBX("rgbx"),
    SRGBA("rgba"),
    SBGRA("bgra");

    static final int ALPHA = 3;

    private final String letters;

    ChannelOrder(String letters) {
        this.letters = letters;
    }

    /** Returns the number of channels, X included. */
    public int channelCount() {
        return letters.length();
    }

    boolean isSrgb() {
        return withoutSrgb() != this;
    }

    /** The order that reads the same codes without decoding them. */
    ChannelOrder withoutSrgb() {
        return switch (this) {
            case SRGB -> RGB;
            case SRGBX -> RGBX;
            case SRGBA -> RGBA;
            case SBGRA -> BGRA;
            default -> this;
        };
    }

    boolean hasAlpha() {
        return channelOf(ALPHA) >= 0 && paddingChannel() < 0;
    }

    /** The position of X, or -1. */
    int paddingChannel() {
        return letters.indexOf('x');
    }

    /** The channel that a read takes one of red, green, blue and alpha from, or -1. X stands in for alpha. */
    int channelOf(int component) {
        if (this == INTENSITY || (this == LUMINANCE && component != ALPHA)) {
            return 0;
        }
        return letters.replace('x', 'a').indexOf("rgba".charAt(component));
    }

    /** Which of red, green, blue and alpha a write puts in a channel. */
    int componentOf(int channel) {
        return Math.max(0, "rgba".indexOf(letters.charAt(channel)));
    }
}
