package dev.h5slab.internal.convert.atomic;

import dev.h5slab.internal.convert.loop.Operation;
import dev.h5slab.internal.logical.UnixTime;
import dev.h5slab.internal.record.IntegerField;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.IntegerType;
import dev.h5slab.type.RawType;
import java.lang.foreign.MemorySegment;
import java.nio.ByteOrder;
import org.jspecify.annotations.Nullable;

/** Converts between HDF5's time class and any number, as seconds since 1970. A double holds every such time. */
record TimeSeconds(IntegerField time, Datatype number, boolean reading, boolean saturate)
        implements Operation.Elementwise {
    /** Returns null unless one type is such a time and the other an integer or a float. */
    static @Nullable Operation between(Datatype from, Datatype to, boolean saturate) {
        boolean reading = from instanceof RawType;
        Datatype number = reading ? to : from;
        if ((reading ? from : to) instanceof RawType raw
                && UnixTime.isTime(raw.description(), raw.size())
                && (number instanceof IntegerType || number instanceof FloatType)) {
            ByteOrder order = UnixTime.isBigEndian(raw.description()) ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
            return new TimeSeconds(
                    new IntegerField((int) raw.size(), true, order, raw.toString()), number, reading, saturate);
        }
        return null;
    }

    @Override
    public boolean mayFail() {
        return !reading || !number.toNative().equals(Datatype.FLOAT64);
    }

    @Override
    public boolean convert(MemorySegment src, long srcAt, MemorySegment dst, long dstAt) {
        boolean whole = time.size() == Integer.BYTES;
        if (reading) {
            long bits = time.get(src, srcAt);
            double seconds = whole ? (double) bits : (double) UnixTime.micros(bits) / UnixTime.MICROS_PER_SECOND;
            return ExactNumber.of(seconds).write(number, saturate, dst, dstAt);
        }
        double[] cell = new double[1];
        if (!ExactNumber.read(number, src, srcAt).write(Datatype.FLOAT64, false, MemorySegment.ofArray(cell), 0)) {
            return false;
        }
        double seconds = cell[0];
        if (!(seconds >= Integer.MIN_VALUE && seconds <= Integer.MAX_VALUE)
                || (whole && seconds != Math.rint(seconds))) {
            return false;
        }
        time.set(dst, dstAt, whole ? (long) seconds : UnixTime.bits(Math.round(seconds * UnixTime.MICROS_PER_SECOND)));
        return true;
    }
}
