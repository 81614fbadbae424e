package dev.h5slab.internal.record;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.nio.ByteOrder;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * A String component over a field of fixed size. Short fields mostly hold a few symbols over and over, so their strings
 * are remembered by their bytes.
 */
// Bindings are never compared.
@SuppressWarnings("ArrayRecordComponent")
public record TextBinding(
        String path,
        Reader reader,
        Writer writer,
        int size,
        byte padding,
        @Nullable Known[] recent) implements Binding {
    private static final int SLOT_BITS = 10;

    /** Immutable, so that threads can share the slots without a lock. */
    record Known(long bytes, String text) {}

    /** Gives the text in a field. */
    public interface Reader {
        String get(MemorySegment segment, long offset);
    }

    /** Stores any text in a field, or says why it does not fit. */
    public interface Writer {
        void set(MemorySegment segment, long offset, String text);
    }

    public static TextBinding of(String path, Reader reader, Writer writer, int size, byte padding) {
        return new TextBinding(path, reader, writer, size, padding, new Known[size <= Long.BYTES ? 1 << SLOT_BITS : 0]);
    }

    @Override
    public MethodHandle getter() {
        if (size == 1) {
            String[] letters = new String[256];
            Arrays.setAll(letters, code -> reader.get(MemorySegment.ofArray(new byte[] {(byte) code}), 0));
            MethodHandle lookUp =
                    MethodHandles.arrayElementGetter(String[].class).bindTo(letters);
            MethodHandle code = new IntegerField(1, false, ByteOrder.nativeOrder(), "uint8").load();
            return MethodHandles.filterReturnValue(
                    MethodHandles.explicitCastArguments(code, code.type().changeReturnType(int.class)), lookUp);
        }
        return size <= Long.BYTES
                ? Handles.bound(this, "getShort", String.class, MemorySegment.class, long.class)
                : Handles.bound(this, "get", String.class, MemorySegment.class, long.class);
    }

    @Override
    public MethodHandle setter() {
        if (size > Long.BYTES || Integer.bitCount(size) > 1) {
            return Handles.bound(this, "set", void.class, MemorySegment.class, long.class, String.class);
        }
        // One store is little code, so that the JIT can inline a whole append and need not allocate the record.
        return MethodHandles.filterArguments(word().store(), 2, Handles.bound(this, "pack", long.class, String.class));
    }

    private IntegerField word() {
        return new IntegerField(size, false, ByteOrder.LITTLE_ENDIAN, "text");
    }

    long pack(@Nullable String component) {
        String text = Handles.present(component, path);
        int length = text.length();
        boolean plain = length <= size;
        long bytes = 0;
        for (int i = 0; i < size; i++) {
            char letter = i < length ? text.charAt(i) : (char) padding;
            plain &= i >= length || (letter > ' ' && letter < 0x80);
            bytes |= (long) letter << (Byte.SIZE * i);
        }
        return plain ? bytes : packAny(text);
    }

    private long packAny(String text) {
        var field = MemorySegment.ofArray(new long[1]);
        setAny(field, 0, text);
        return word().get(field, 0);
    }

    String get(MemorySegment segment, long offset) {
        return reader.get(segment, offset);
    }

    String getShort(MemorySegment segment, long offset) {
        long bytes = 0;
        if (size == Long.BYTES) {
            bytes = segment.get(JAVA_LONG_UNALIGNED, offset);
        } else {
            for (int i = 0; i < size; i++) {
                bytes = (bytes << 8) | Byte.toUnsignedLong(segment.get(JAVA_BYTE, offset + i));
            }
        }
        int slot = (int) ((bytes * 0x9E37_79B9_7F4A_7C15L) >>> (Long.SIZE - SLOT_BITS));
        Known known = recent[slot];
        if (known == null || known.bytes() != bytes) {
            known = new Known(bytes, reader.get(segment, offset));
            recent[slot] = known;
        }
        return known.text();
    }

    void set(MemorySegment segment, long offset, @Nullable String component) {
        String text = Handles.present(component, path);
        int length = text.length();
        boolean plain = length <= size;
        for (int i = 0; plain && i < size; i++) {
            char letter = i < length ? text.charAt(i) : (char) padding;
            plain = i >= length || (letter > ' ' && letter < 0x80);
            segment.set(JAVA_BYTE, offset + i, (byte) letter);
        }
        if (!plain) {
            setAny(segment, offset, text);
        }
    }

    private void setAny(MemorySegment segment, long offset, String text) {
        try {
            writer.set(segment, offset, text);
        } catch (IllegalArgumentException e) {
            throw Handles.refused(path, e);
        }
    }

    @Override
    public Object toValue(@Nullable Object component) {
        String text = (String) Handles.present(component, path);
        set(MemorySegment.ofArray(new byte[size]), 0, text);
        return text;
    }

    @Override
    public Object fromValue(@Nullable Object value) {
        return Handles.expect(String.class, value, path);
    }
}
