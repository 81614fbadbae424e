package dev.h5slab.internal.record;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_SHORT_UNALIGNED;
import static java.lang.invoke.MethodType.methodType;

import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.nio.ByteOrder;

/** An integer of 1, 2, 4 or 8 bytes that uses all its bits, and what errors call it. */
public record IntegerField(int size, boolean signed, ByteOrder order, String name) {
    int precision() {
        return Byte.SIZE * size;
    }

    public long get(MemorySegment segment, long offset) {
        long bits = switch (size) {
            case 1 -> segment.get(JAVA_BYTE, offset);
            case 2 -> segment.get(JAVA_SHORT_UNALIGNED, offset);
            case 4 -> segment.get(JAVA_INT_UNALIGNED, offset);
            default -> segment.get(JAVA_LONG_UNALIGNED, offset);
        };
        return ordered(bits) & mask();
    }

    /** Stores a value, and drops its high bits. */
    public void set(MemorySegment segment, long offset, long value) {
        long bits = ordered(value);
        switch (size) {
            case 1 -> segment.set(JAVA_BYTE, offset, (byte) bits);
            case 2 -> segment.set(JAVA_SHORT_UNALIGNED, offset, (short) bits);
            case 4 -> segment.set(JAVA_INT_UNALIGNED, offset, (int) bits);
            default -> segment.set(JAVA_LONG_UNALIGNED, offset, bits);
        }
    }

    private long ordered(long bits) {
        return order == ByteOrder.nativeOrder() ? bits : Long.reverseBytes(bits) >> (Long.SIZE - precision());
    }

    public boolean holds(long value) {
        int spare = Long.SIZE - precision();
        return signed ? value << spare >> spare == value : value >= 0 && (value & mask()) == value;
    }

    /** Returns {@code (MemorySegment, long) long}, which extends the sign only of a signed field. */
    MethodHandle load() {
        MethodHandle raw = Handles.access(carrier(), order, VarHandle.AccessMode.GET);
        return MethodHandles.filterReturnValue(raw, widen(raw.type().returnType()));
    }

    /** Returns {@code (MemorySegment, long, long) void}, which drops the high bits. */
    MethodHandle store() {
        return MethodHandles.explicitCastArguments(
                Handles.access(carrier(), order, VarHandle.AccessMode.SET),
                methodType(void.class, MemorySegment.class, long.class, long.class));
    }

    /** Returns {@code (primitive) long} for a primitive that holds this field's bits. */
    MethodHandle widen(Class<?> primitive) {
        MethodHandle mask = Handles.function(IntegerField.class, "and", long.class, long.class, long.class);
        return MethodHandles.insertArguments(mask, 1, mask()).asType(methodType(long.class, primitive));
    }

    long mask() {
        return signed ? -1 : -1L >>> (Long.SIZE - precision());
    }

    static long and(long value, long mask) {
        return value & mask;
    }

    private ValueLayout carrier() {
        return switch (size) {
            case 1 -> ValueLayout.JAVA_BYTE;
            case 2 -> ValueLayout.JAVA_SHORT;
            case 4 -> ValueLayout.JAVA_INT;
            default -> ValueLayout.JAVA_LONG;
        };
    }

    @Override
    public String toString() {
        return name;
    }
}
