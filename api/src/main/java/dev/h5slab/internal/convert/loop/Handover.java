package dev.h5slab.internal.convert.loop;

/**
 * Tells when a clone of {@link SegmentLoop} can take over from tiles. Until the JIT has compiled it, it is fifty times
 * as slow, so it gets only short trials until it keeps up. Threads may race here, which changes no value.
 */
final class Handover {
    /** The most values in a trial. */
    static final int TRIAL_VALUES = 256;

    /** Trials take no more than one part in so many of the time. */
    private static final int REST_FACTOR = 8;

    /** A single win may only mean that the tiles' thread lost its core. */
    private static final int WINS_IN_A_ROW = 4;

    private long nextTrial = System.nanoTime();
    private int wins;

    boolean isDone() {
        return wins >= WINS_IN_A_ROW;
    }

    boolean wantsTrial(long now) {
        return now - nextTrial >= 0;
    }

    /** The clone comes first in a trial and meets cold caches, so it may take five times as long for a value. */
    void record(long cloneNanos, int cloneValues, long tileNanos, int tileValues) {
        if (!isDone()) {
            wins = (double) cloneNanos / cloneValues <= 5.0 * tileNanos / tileValues ? wins + 1 : 0;
            nextTrial = System.nanoTime() + REST_FACTOR * cloneNanos;
        }
    }
}
