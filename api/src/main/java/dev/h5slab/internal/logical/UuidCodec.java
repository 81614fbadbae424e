package dev.h5slab.internal.logical;

import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.h5slab.internal.record.Handles;
import dev.h5slab.internal.record.ValueCodec;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** UUIDs over 16 bytes, in the order in which they are printed. */
public enum UuidCodec implements Meaning, ValueCodec {
    INSTANCE;

    private static final int BYTES = 16;
    private static final ValueLayout.OfLong HALF = JAVA_LONG_UNALIGNED.withOrder(ByteOrder.BIG_ENDIAN);

    @Override
    public Class<?> valueClass() {
        return UUID.class;
    }

    @Override
    public Object get(MemorySegment segment, long offset) {
        return new UUID(segment.get(HALF, offset), segment.get(HALF, offset + Long.BYTES));
    }

    @Override
    public void set(MemorySegment segment, long offset, @Nullable Object value) {
        if (!(value instanceof UUID id)) {
            throw new IllegalArgumentException("uuid takes a UUID, not " + value);
        }
        segment.set(HALF, offset, id.getMostSignificantBits());
        segment.set(HALF, offset + Long.BYTES, id.getLeastSignificantBits());
    }

    @Override
    public Object decode(Object stored) {
        List<?> numbers = Handles.expect(List.class, stored, "uuid");
        byte[] bytes = new byte[BYTES];
        for (int i = 0; i < BYTES; i++) {
            bytes[i] = Handles.expect(Number.class, numbers.get(i), "uuid").byteValue();
        }
        return get(MemorySegment.ofArray(bytes), 0);
    }

    @Override
    public Object encode(@Nullable Object value) {
        byte[] bytes = new byte[BYTES];
        set(MemorySegment.ofArray(bytes), 0, value);
        var numbers = new ArrayList<Long>(BYTES);
        for (byte each : bytes) {
            numbers.add(Byte.toUnsignedLong(each));
        }
        return numbers;
    }

    @Override
    public String toString() {
        return "uuid";
    }
}
