package dev.h5slab.type;

import dev.h5slab.internal.logical.DecimalCodec;
import dev.h5slab.internal.logical.DecimalScale;
import dev.h5slab.internal.logical.Meaning;
import dev.h5slab.internal.logical.TimeCodec;
import dev.h5slab.internal.logical.TimeScale;
import dev.h5slab.internal.logical.UnixTime;
import dev.h5slab.internal.logical.UuidCodec;
import dev.h5slab.internal.record.IntegerField;
import dev.h5slab.internal.record.ValueCodec;
import java.nio.ByteOrder;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Says which datatypes can hold a time, a decimal or a UUID, and describes their bytes to the codecs. */
final class StoredForms {
    private StoredForms() {}

    /** Returns null if the type cannot hold the meaning. */
    static @Nullable ValueCodec codec(Datatype type, Meaning meaning) {
        if (meaning instanceof TimeScale scale) {
            return time(type, scale);
        } else if (meaning instanceof DecimalScale digits) {
            return decimal(type, digits);
        }
        boolean bytes = type instanceof ArrayType array && array.element().equals(Datatype.UINT8);
        return bytes && type.size() == 16 ? UuidCodec.INSTANCE : null;
    }

    private static @Nullable ValueCodec time(Datatype type, TimeScale scale) {
        long size = type.size();
        if (type instanceof IntegerType integer && isPlain(integer)) {
            return TimeCodec.of(scale, TimeCodec.Counter.INTEGER, field(integer, integer));
        } else if (type instanceof FloatType real && isPlain(real) && size > 2) {
            return TimeCodec.of(scale, TimeCodec.Counter.FLOAT, bits(type, real.order() == ByteOrder.BIG_ENDIAN));
        } else if (type instanceof OpaqueType opaque
                && size == 8
                && opaque.tag().startsWith("NUMPY:")) {
            return TimeCodec.of(
                    scale, TimeCodec.Counter.OPAQUE, bits(type, opaque.tag().startsWith("NUMPY:>")));
        } else if (type instanceof RawType raw && UnixTime.isTime(raw.description(), size)) {
            TimeCodec.Counter counter = size == 4 ? TimeCodec.Counter.OPAQUE : TimeCodec.Counter.TIMEVAL;
            return TimeCodec.of(scale, counter, bits(type, UnixTime.isBigEndian(raw.description())));
        }
        return null;
    }

    private static IntegerField bits(Datatype type, boolean bigEndian) {
        ByteOrder order = bigEndian ? ByteOrder.BIG_ENDIAN : ByteOrder.LITTLE_ENDIAN;
        return new IntegerField((int) type.size(), true, order, type.toString());
    }

    private static @Nullable ValueCodec decimal(Datatype type, DecimalScale digits) {
        if (type instanceof IntegerType integer && isPlain(integer) && integer.signed()) {
            return new DecimalCodec(digits, field(integer, integer), 0, null, 0);
        }
        if (type instanceof CompoundType words && Set.copyOf(words.names()).equals(Set.of("low", "high"))) {
            CompoundType.Member low = words.member("low");
            CompoundType.Member high = words.member("high");
            if (low.type() instanceof IntegerType lower
                    && high.type() instanceof IntegerType upper
                    && lower.withOrder(ByteOrder.nativeOrder()).equals(Datatype.UINT64)
                    && upper.withOrder(ByteOrder.nativeOrder()).equals(Datatype.INT64)) {
                return new DecimalCodec(digits, field(lower, lower), low.offset(), field(upper, upper), high.offset());
            }
        }
        return null;
    }

    static IntegerField field(IntegerType type, Datatype named) {
        return new IntegerField((int) type.size(), type.signed(), type.order(), named.toString());
    }

    /** Tells whether one Java primitive holds exactly this integer's bytes. */
    static boolean isPlain(IntegerType type) {
        return type.size() <= Long.BYTES && Long.bitCount(type.size()) == 1 && type.precision() == 8 * type.size();
    }

    static boolean isPlain(FloatType type) {
        return List.of(Datatype.FLOAT16, Datatype.FLOAT32, Datatype.FLOAT64).contains(type.toNative());
    }
}
