package dev.h5slab.image;

/**
 * How a line of pixels becomes one, channel by channel. A NaN anywhere on the line makes the result NaN. Integer and
 * normalised channels are added exactly, and others in {@code double} and in order, so a result never depends on the
 * storage or the number of threads.
 */
public enum Projection {
    MAXIMUM,
    MINIMUM,
    SUM,
    MEAN;

    boolean isExtreme() {
        return this == MAXIMUM || this == MINIMUM;
    }
}
