package dev.h5slab.bench.contender;

/** A row of the table, as the peers make it. */
record Trade(float price, String label, long amount) {
    /** Returns a number that depends on every member, and whose sum does not depend on the order of adding. */
    static long weigh(float price, String label, long amount) {
        return (long) Float.floatToRawIntBits(price) + label.charAt(0) + amount;
    }

    long weight() {
        return weigh(price, label, amount);
    }
}
