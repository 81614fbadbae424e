package dev.h5slab.internal.convert;

import static dev.h5slab.type.Datatype.FLOAT64;
import static dev.h5slab.type.Datatype.INT64;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.h5slab.type.Datatype;
import java.lang.foreign.MemorySegment;

/** Reads single numbers of one type as Java primitives. */
public final class NumberReader {
    private final Datatype type;

    private NumberReader(Datatype type) {
        this.type = type;
    }

    /** Returns the reader of an integer, float, bitfield or enum, and refuses any other type. */
    public static NumberReader of(Datatype type) {
        Datatype number = Operations.asNumber(type);
        if (number == null) {
            throw new IllegalArgumentException(type + " is not a number");
        }
        return new NumberReader(number);
    }

    /** Returns the nearest double, and throws if a finite value would become infinite. */
    public double getDouble(MemorySegment segment, long offset) {
        return exactly(FLOAT64, segment, offset).get(JAVA_DOUBLE, 0);
    }

    /** Returns the value, and throws unless it is whole and within the range of a long. */
    public long getLong(MemorySegment segment, long offset) {
        return exactly(INT64, segment, offset).get(JAVA_LONG, 0);
    }

    private MemorySegment exactly(Datatype target, MemorySegment segment, long offset) {
        MemorySegment result = MemorySegment.ofArray(new long[1]);
        Exact value = Exact.read(type, segment, offset);
        if (!value.write(target, false, result, 0)) {
            throw Scalars.misfit(value, target);
        }
        return result;
    }
}
