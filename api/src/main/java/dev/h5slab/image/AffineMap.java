package dev.h5slab.image;

import java.util.Arrays;

/**
 * Says where in a source image each point of a target image lies: an origin, and a step for each axis of the target.
 * That gives slanted planes, rotation, scaling and shearing. Immutable.
 *
 * {@snippet :
 * // A plane that rises by 0.6 in z for each pixel to the right.
 * AffineMap slanted = AffineMap.of(new double[] {0, 0, 10}, new double[] {0.8, 0, 0.6}, new double[] {0, 1, 0});
 * }
 *
 * <p>The target's point (x, y, z) lies at {@code origin + z * steps[2] + y * steps[1] + x * steps[0]}, which is worked
 * out in {@code double} and then rounded to {@code float}. A pixel is taken at its centre, so the first has x = 0.5;
 * the layers of an array are 0, 1 and so on.
 */
public final class AffineMap {
    private final double[] origin;
    private final double[][] steps;

    private AffineMap(double[] origin, double[][] steps) {
        this.origin = origin;
        this.steps = steps;
    }

    /**
     * Returns a map. Each array holds the source's coordinates as the sampler takes them, x first.
     *
     * @param origin where the target's first corner lies
     * @param steps how far one pixel of the target reaches along its x, then its y and its z if it has them
     * @throws IllegalArgumentException unless there are 1 to 3 steps, and all arrays have the same 1 to 3 finite
     *     numbers
     */
    public static AffineMap of(double[] origin, double[]... steps) {
        double[][] copies = new double[steps.length][];
        boolean sound = steps.length >= 1 && steps.length <= 3 && origin.length >= 1 && origin.length <= 3;
        for (int k = 0; k < steps.length; k++) {
            copies[k] = steps[k].clone();
            sound &= copies[k].length == origin.length && isFinite(copies[k]);
        }
        var map = new AffineMap(origin.clone(), copies);
        if (!sound || !isFinite(map.origin)) {
            throw new IllegalArgumentException(
                    "A map needs an origin and 1 to 3 steps, all of the same 1 to 3 finite coordinates, unlike " + map);
        }
        return map;
    }

    /**
     * Returns the map with the same steps that puts this point of the target, x first, at this map's origin. So
     * {@code of(centre, right, down).anchoredAt(width / 2.0, height / 2.0)} turns about the centre.
     *
     * @throws IllegalArgumentException unless there is one finite coordinate for each step
     */
    public AffineMap anchoredAt(double... point) {
        if (point.length != steps.length || !isFinite(point)) {
            throw new IllegalArgumentException(
                    "An anchor needs " + steps.length + " finite coordinates, unlike " + Arrays.toString(point));
        }
        double[] corner = origin.clone();
        for (int axis = 0; axis < steps.length; axis++) {
            for (int k = 0; k < corner.length; k++) {
                corner[k] -= point[axis] * steps[axis][k];
            }
        }
        return of(corner, steps);
    }

    private static boolean isFinite(double[] numbers) {
        for (double number : numbers) {
            if (!Double.isFinite(number)) {
                return false;
            }
        }
        return true;
    }

    void checkFits(ImageKind source, ImageKind target) {
        if (origin.length != source.rank() || steps.length != target.rank()) {
            throw new IllegalArgumentException("Resampling an " + source + " into an " + target + " needs "
                    + target.rank() + " steps of " + source.rank() + " coordinates, unlike " + this);
        }
    }

    /** One coordinate of the target's point (0, y, z). */
    double rowStart(int coordinate, double y, double z) {
        return origin[coordinate] + z * step(2, coordinate) + y * step(1, coordinate);
    }

    /** The least and the greatest value that one coordinate takes in a target. */
    double[] range(int coordinate, Image target) {
        double[] range = {origin[coordinate], origin[coordinate]};
        for (int axis = 0; axis < steps.length; axis++) {
            double across = steps[axis][coordinate] * (double) target.extent(axis);
            range[across < 0 ? 0 : 1] += across;
        }
        return range;
    }

    double step(int axis, int coordinate) {
        return axis < steps.length ? steps[axis][coordinate] : 0;
    }

    @Override
    public String toString() {
        return "the origin " + Arrays.toString(origin) + " with the steps " + Arrays.deepToString(steps);
    }
}
