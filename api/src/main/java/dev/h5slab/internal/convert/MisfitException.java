package dev.h5slab.internal.convert;

import dev.h5slab.error.Hdf5Exception;
import java.io.Serial;
import java.util.Arrays;

/** A value that does not fit its target type. Only the caller knows where in a dataset or view the element lies. */
public final class MisfitException extends RuntimeException {
    @Serial
    private static final long serialVersionUID = 1L;

    private final long index;
    private final String value;
    private final String complaint;

    MisfitException(long index, String value, String complaint) {
        super("The value " + value + " at index " + index + complaint);
        this.index = index;
        this.value = value;
        this.complaint = complaint;
    }

    /** Returns the element's row-major index among those that were to be converted. */
    public long index() {
        return index;
    }

    /** Returns the error for the user, given the element's coordinates. */
    public Hdf5Exception at(long[] position) {
        String place = position.length == 0 ? "" : " at " + Arrays.toString(position);
        return new Hdf5Exception(Hdf5Exception.Kind.CONVERSION, "The value " + value + place + complaint);
    }
}
