package dev.h5slab.internal.logical;

/**
 * HDF5's time class, as PyTables fills it: 32 bits of seconds since 1970, and in 64 bits those seconds above as many
 * bits of microseconds, both with a sign.
 */
public final class UnixTime {
    /** The description of the raw type that stands for the class. */
    public static final String LITTLE_ENDIAN = "time";

    public static final String BIG_ENDIAN = "time, big-endian";
    public static final long MICROS_PER_SECOND = 1_000_000;

    private UnixTime() {}

    public static boolean isTime(String description, long size) {
        return (size == 4 || size == 8) && (description.equals(LITTLE_ENDIAN) || isBigEndian(description));
    }

    public static boolean isBigEndian(String description) {
        return description.equals(BIG_ENDIAN);
    }

    public static long micros(long bits) {
        return (bits >> Integer.SIZE) * MICROS_PER_SECOND + (int) bits;
    }

    public static long bits(long micros) {
        long seconds = Math.toIntExact(micros / MICROS_PER_SECOND);
        return seconds << Integer.SIZE | Integer.toUnsignedLong((int) (micros % MICROS_PER_SECOND));
    }
}
