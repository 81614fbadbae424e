package dev.h5slab.bench;

/**
 * What came of timing a contender: the median time, a digest of its result, and the size of any file that it wrote.
 * Without a time, the text says why.
 */
record Outcome(double millis, String text, long fileBytes) {
    static Outcome without(String reason) {
        return new Outcome(Double.NaN, reason, 0);
    }

    static Outcome failed(Exception cause) {
        return without("failed: " + cause.getMessage());
    }

    /** Reads the line of a process that timed itself: the milliseconds, a tab and the digest. */
    static Outcome parse(String line) {
        if (line.startsWith("absent: ")) {
            return without(line);
        }
        String[] printed = line.split("\t", 2);
        return new Outcome(Double.parseDouble(printed[0]), printed[1], 0);
    }

    boolean isTimed() {
        return !Double.isNaN(millis);
    }

    /** Returns this, or a failure if its result is not the other's. */
    Outcome checkedAgainst(Outcome other) {
        return isTimed() && other.isTimed() && !text.equals(other.text)
                ? without("failed: the results differ, " + text + " against h5slab's " + other.text)
                : this;
    }
}
