package dev.h5slab.image;

import static java.util.Objects.requireNonNull;

/**
 * How coordinates become a colour: OpenCL's {@code sampler_t}. Plain coordinates count pixels, whose centres lie at
 * 0.5, 1.5 and so on. Normalised coordinates run from 0 to 1 across the image.
 */
public record Sampler(boolean normalized, Addressing addressing, Filtering filtering) {
    /** What lies outside the image. */
    public enum Addressing {
        /** Nothing: a read that needs a pixel from there throws. */
        NONE,
        /** The nearest pixel of the edge. */
        CLAMP_TO_EDGE,
        /** Black, which is transparent if the order has alpha or X. */
        CLAMP,
        /** Copies of the image. Needs normalised coordinates. */
        REPEAT,
        /** Copies of the image, every second one mirrored. Needs normalised coordinates. */
        MIRRORED_REPEAT
    }

    /** What lies between the centres of pixels. */
    public enum Filtering {
        /** The pixel that holds the point. */
        NEAREST,
        /** A blend of the 2, 4 or 8 pixels around the point. Not for integer channels. */
        LINEAR
    }

    /** Checks that a repeating sampler has normalised coordinates. */
    public Sampler {
        requireNonNull(addressing);
        requireNonNull(filtering);
        if (!normalized && (addressing == Addressing.REPEAT || addressing == Addressing.MIRRORED_REPEAT)) {
            throw new IllegalArgumentException(addressing + " needs normalised coordinates");
        }
    }

    /** Returns a sampler whose coordinates count pixels. */
    public static Sampler plain(Addressing addressing, Filtering filtering) {
        return new Sampler(false, addressing, filtering);
    }

    /** Returns a sampler whose coordinates run from 0 to 1. */
    public static Sampler normalized(Addressing addressing, Filtering filtering) {
        return new Sampler(true, addressing, filtering);
    }

    void checkFilters(ChannelType type) {
        if (filtering == Filtering.LINEAR && type.isInteger()) {
            throw new IllegalArgumentException(
                    "Linear filtering needs a normalised or float channel type, but the image has " + type);
        }
    }

    /** The number of pixels that a read blends. */
    int tapCount(ImageKind kind) {
        return filtering == Filtering.LINEAR ? 1 << kind.dimensionCount() : 1;
    }
}
