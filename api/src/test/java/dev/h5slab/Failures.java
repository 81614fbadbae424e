package dev.h5slab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.h5slab.error.Hdf5Exception;

/** Assertions on the kind of an Hdf5Exception. */
public final class Failures {
    private Failures() {}

    public static org.assertj.core.api.AbstractThrowableAssert<?, ?> assertFails(
            Hdf5Exception.Kind kind, Runnable call) {
        return assertThatThrownBy(call::run)
                .isInstanceOfSatisfying(
                        Hdf5Exception.class,
                        failure -> assertThat(failure.kind())
                                .as(failure.getMessage())
                                .isEqualTo(kind));
    }
}
