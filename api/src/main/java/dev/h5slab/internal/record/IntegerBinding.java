package dev.h5slab.internal.record;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * An integer component over a stored integer of any width and sign. Values pass as a long, and must lie from
 * {@code min} to {@code max}, which is where the two ranges meet.
 */
public record IntegerBinding(
        String path,
        Class<?> primitive,
        IntegerField held,
        Map<String, Long> names,
        IntegerField stored,
        long min,
        long max)
        implements Binding {
    /** Returns a binding; {@code names} are those of a stored enum, and otherwise empty. */
    public static IntegerBinding of(
            String path, Class<?> primitive, IntegerField held, Map<String, Long> names, IntegerField stored) {
        boolean same = held.signed() == stored.signed() && held.size() == stored.size();
        long min = same ? Long.MIN_VALUE : Math.max(lowest(held), lowest(stored));
        long max = same ? Long.MAX_VALUE : Math.min(highest(held), highest(stored));
        return new IntegerBinding(path, primitive, held, names, stored, min, max);
    }

    private static long lowest(IntegerField type) {
        return type.signed() ? Long.MIN_VALUE >> (Long.SIZE - type.precision()) : 0;
    }

    private static long highest(IntegerField type) {
        int valueBits = Math.min(Long.SIZE - 1, type.precision() - (type.signed() ? 1 : 0));
        return -1L >>> (Long.SIZE - valueBits);
    }

    @Override
    public MethodHandle getter() {
        MethodHandle checked = MethodHandles.filterReturnValue(
                stored.load(), Handles.bound(this, "checkRead", long.class, long.class));
        return MethodHandles.explicitCastArguments(checked, checked.type().changeReturnType(primitive));
    }

    @Override
    public MethodHandle setter() {
        MethodHandle checked = MethodHandles.filterReturnValue(
                held.widen(primitive), Handles.bound(this, "checkWrite", long.class, long.class));
        return MethodHandles.filterArguments(stored.store(), 2, checked);
    }

    long checkRead(long value) {
        if (value < min || value > max) {
            throw Handles.misfit(path, number(value, stored), primitive);
        }
        return value;
    }

    long checkWrite(long value) {
        if (value < min || value > max) {
            throw Handles.misfit(path, number(value, held), stored);
        }
        return value;
    }

    static Number number(long bits, IntegerField type) {
        return bits < 0 && !type.signed() ? new BigInteger(Long.toUnsignedString(bits)) : Long.valueOf(bits);
    }

    @Override
    public Object toValue(@Nullable Object component) {
        long bits = component instanceof Character letter
                ? letter
                : Handles.expect(Number.class, component, path).longValue();
        return number(checkWrite(bits & held.mask()), stored);
    }

    @Override
    public Object fromValue(@Nullable Object value) {
        Object number = value;
        if (!names.isEmpty() && !(value instanceof Number)) {
            Long code = names.get(value instanceof Boolean flag ? (flag ? "TRUE" : "FALSE") : value);
            number = code == null ? value : number(code, stored);
        }
        long bits = number instanceof Long whole && whole >= lowest(held) && whole <= highest(held)
                ? whole
                : exactly(Handles.expect(Number.class, number, path));
        if (primitive == char.class) {
            return (char) bits;
        }
        return switch (held.size()) {
            case 1 -> (byte) bits;
            case 2 -> (short) bits;
            case 4 -> (int) bits;
            default -> bits;
        };
    }

    private long exactly(Number value) {
        BigInteger whole;
        try {
            whole = (value instanceof Double || value instanceof Float
                            ? new BigDecimal(value.doubleValue())
                            : new BigDecimal(value.toString()))
                    .toBigIntegerExact();
        } catch (ArithmeticException | NumberFormatException _) {
            throw Handles.misfit(path, value, primitive);
        }
        if (held.signed()
                ? whole.bitLength() >= held.precision()
                : (whole.signum() < 0 || whole.bitLength() > held.precision())) {
            throw Handles.misfit(path, value, primitive);
        }
        return whole.longValue();
    }
}
