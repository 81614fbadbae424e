package dev.h5slab.internal.logical;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.record.Handles;
import dev.h5slab.internal.record.IntegerField;
import dev.h5slab.internal.record.ValueCodec;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Decimals over their unscaled integer, which is one field or, with {@code high}, the two halves of 128 bits. */
public record DecimalCodec(
        DecimalScale digits,
        IntegerField low,
        long lowOffset,
        @Nullable IntegerField high,
        long highOffset) implements ValueCodec {
    @Override
    public Object get(MemorySegment segment, long offset) {
        long lower = low.get(segment, offset + lowOffset);
        return of(high == null ? lower >> (Long.SIZE - 1) : high.get(segment, offset + highOffset), lower);
    }

    private BigDecimal of(long upper, long lower) {
        if (upper == lower >> (Long.SIZE - 1)) {
            return BigDecimal.valueOf(lower, digits.scale());
        }
        byte[] bytes = ByteBuffer.allocate(2 * Long.BYTES)
                .putLong(upper)
                .putLong(lower)
                .array();
        return new BigDecimal(new BigInteger(bytes), digits.scale());
    }

    @Override
    public void set(MemorySegment segment, long offset, @Nullable Object value) {
        BigInteger unscaled = unscaled(value);
        low.set(segment, offset + lowOffset, unscaled.longValue());
        if (high != null) {
            high.set(
                    segment, offset + highOffset, unscaled.shiftRight(Long.SIZE).longValue());
        }
    }

    @Override
    public Object decode(Object stored) {
        if (stored instanceof Map<?, ?> halves) {
            return of(word(halves.get("high")), word(halves.get("low")));
        }
        return BigDecimal.valueOf(word(stored), digits.scale());
    }

    private long word(@Nullable Object stored) {
        return Handles.expect(Number.class, stored, low.name()).longValue();
    }

    @Override
    public Object encode(@Nullable Object value) {
        BigInteger unscaled = unscaled(value);
        if (high == null) {
            return unscaled.longValue();
        }
        BigInteger upper = unscaled.shiftRight(Long.SIZE);
        return Map.of("low", unscaled.subtract(upper.shiftLeft(Long.SIZE)), "high", upper.longValue());
    }

    private BigInteger unscaled(@Nullable Object value) {
        if (!(value instanceof BigDecimal decimal)) {
            throw new IllegalArgumentException(digits + " takes a BigDecimal, not " + value);
        } else if (decimal.signum() == 0) {
            return BigInteger.ZERO;
        }
        // Judged before scaling, which would take for ever with an exponent in the millions.
        long whole = (long) decimal.precision() - decimal.scale();
        if (whole > digits.precision() - digits.scale()) {
            throw misfit(decimal, "has too many digits for");
        } else if (decimal.scale() > digits.scale()
                && decimal.stripTrailingZeros().scale() > digits.scale()) {
            throw misfit(decimal, "would lose digits after the point in");
        }
        BigInteger unscaled =
                decimal.setScale(digits.scale(), RoundingMode.UNNECESSARY).unscaledValue();
        if (high == null && (unscaled.bitLength() >= Long.SIZE || !low.holds(unscaled.longValue()))) {
            throw misfit(decimal, "has too many digits for the " + low + " of");
        }
        return unscaled;
    }

    private Hdf5Exception misfit(BigDecimal value, String complaint) {
        return new Hdf5Exception(Hdf5Exception.Kind.CONVERSION, "The value " + value + " " + complaint + " " + digits);
    }
}
