package dev.h5slab.internal.logical;

import static java.util.Objects.requireNonNull;

import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** Makes times on other programs' scales in the public class of logical types, which this package must not know. */
public final class TimeTypes {
    /** Takes a logical type and a datatype, and returns a logical type. */
    public interface Factory {
        Object rescaled(Object time, Object counter, UnaryOperator<TimeScale> change);
    }

    private static volatile @Nullable Factory factory;

    private TimeTypes() {}

    /** Called as that class is initialised, and so before there is a time to change. */
    public static void provide(Factory given) {
        factory = given;
    }

    public static Factory factory() {
        return requireNonNull(factory);
    }
}
