package dev.h5slab.bench.report;

/** A figure about h5slab alone, and what it should be. Its value is NaN if this system cannot measure it. */
public record Measure(String name, String description, double value, String unit, String target) {
    String figure() {
        return Double.isNaN(value) ? "not measured" : Line.number(value) + " " + unit;
    }

    @Override
    public String toString() {
        return "# " + name + ": " + description.replace("`", "") + ": " + figure()
                + (target.isEmpty() ? "" : " (target: " + target + ")");
    }
}
