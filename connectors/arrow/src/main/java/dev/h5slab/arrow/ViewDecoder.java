package dev.h5slab.arrow;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.type.FixedStringType;
import dev.h5slab.type.LogicalType;
import dev.h5slab.view.View;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Objects;
import java.util.function.Function;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Turns fixed-size elements into the buffers of an Arrow vector. */
final class ViewDecoder {
    private final ColumnBuffers out;
    private final SegmentAllocator scratch;

    ViewDecoder(ColumnBuffers out, SegmentAllocator scratch) {
        this.out = out;
        this.scratch = scratch;
    }

    /** Adds the vector of a view's elements, in row-major order. They are not arrays. */
    void add(Field field, LogicalType stored, View view) {
        LogicalType type = Meanings.seenAs(field, stored);
        if (type.kind() == LogicalType.Kind.NULLABLE) {
            addFlags(field, view.field(Meanings.PRESENT), true);
            addAll(field, type.element(), view.field(Meanings.VALUE));
        } else if (type.kind() == LogicalType.Kind.UUID) {
            addUuids(field, type, dense(view, Datatype.UINT8));
        } else if (Meanings.isValue(type)) {
            addValues(field, type, view);
        } else if (field.getType() instanceof ArrowType.Struct) {
            out.node(view.shape().elementCount());
            LogicalType struct = Types.struct(type);
            for (Field child : field.getChildren()) {
                addAll(child, struct.member(child.getName()), view.field(child.getName()));
            }
        } else {
            addPlain(field, view);
        }
    }

    private void addAll(Field field, LogicalType type, View view) {
        add(out.lists(field, type, view.shape().elementCount()), Types.leaf(type), view.expandArrays());
    }

    /** Says which values of a field are there: those whose flag is set, or those whose flag is not. */
    void addFlags(Field field, View flags, boolean set) {
        MemorySegment bytes = dense(flags, flags.type());
        out.present(field, flags.shape().elementCount(), i -> (bytes.get(JAVA_BYTE, i) != 0) == set);
    }

    private void addUuids(Field field, LogicalType type, MemorySegment bytes) {
        long count = bytes.byteSize() / Meanings.UUID_BYTES;
        if (field.getType() instanceof ArrowType.Utf8) {
            out.binary(
                    count,
                    i -> String.valueOf(type.get(bytes, (long) i * Meanings.UUID_BYTES))
                            .getBytes(UTF_8));
        } else {
            out.node(count);
            out.buffer(bytes.byteSize()).copyFrom(bytes);
        }
    }

    /** Adds times or decimals. */
    private void addValues(Field field, LogicalType type, View view) {
        LogicalType inBuffer = Objects.requireNonNull(Meanings.ofBuffer(field, type));
        try {
            if (Meanings.isNullable(type)) {
                View flagged = View.allocate(inBuffer.nullable().stored(), view.shape(), scratch);
                view.copyTo(flagged, type, inBuffer.nullable());
                add(field, inBuffer.nullable(), flagged);
                return;
            }
            long count = view.shape().elementCount();
            out.node(count);
            MemorySegment data = out.buffer(count * inBuffer.stored().size());
            view.copyTo(View.of(data, inBuffer.stored(), view.shape()), type, inBuffer);
        } catch (Hdf5Exception misfit) {
            String hint = Meanings.isTime(type) ? "; as a number it is read as it is stored" : "";
            throw new Hdf5Exception(
                    misfit.kind(),
                    "The column " + field.getName() + " cannot be read as " + field.getType() + ": "
                            + misfit.getMessage() + hint,
                    misfit.frames(),
                    misfit);
        }
    }

    private void addPlain(Field field, View view) {
        long count = view.shape().elementCount();
        Datatype inBuffer = Types.ofBuffer(field.getType(), view.type());
        if (inBuffer != null && inBuffer.size() > Long.BYTES && view.type().equals(Datatype.UINT64)) {
            out.node(count);
            addDecimals(view, inBuffer.size());
        } else if (inBuffer != null) {
            out.node(count);
            view.copyTo(View.of(out.buffer(count * inBuffer.size()), inBuffer, view.shape()));
        } else if (field.getType() instanceof ArrowType.Bool) {
            addBooleans(dense(view, Datatype.INT64), count);
        } else if (view.type() instanceof EnumType named) {
            addNames(named, dense(view, named.base().signed() ? Datatype.INT64 : Datatype.UINT64), count);
        } else if (view.type() instanceof FixedStringType text) {
            addText(text, dense(view, text), count);
        } else {
            long size = view.type().size();
            MemorySegment bytes = dense(view, view.type());
            out.node(count);
            out.buffer(out.offsets(count, _ -> size)).copyFrom(bytes);
        }
    }

    /** Copies each integer into the low end of a zeroed decimal, which is far quicker than converting to 128 bits. */
    private void addDecimals(View unsigned, long size) {
        long low = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN ? 0 : size - Long.BYTES;
        var decimal = new CompoundType(size, List.of(new CompoundType.Member("low", low, Datatype.UINT64)));
        MemorySegment data = out.buffer(unsigned.shape().elementCount() * size).fill((byte) 0);
        unsigned.copyTo(View.of(data, decimal, unsigned.shape()).field("low"));
    }

    private MemorySegment dense(View view, Datatype type) {
        if (view.isDense() && view.type().equals(type)) {
            return view.segment().asSlice(view.origin(), view.shape().elementCount() * type.size());
        }
        View copy = View.allocate(type, view.shape(), scratch);
        view.copyTo(copy);
        return copy.segment();
    }

    private void addBooleans(MemorySegment longs, long count) {
        out.node(count);
        MemorySegment bits = out.buffer(Math.ceilDiv(count, Byte.SIZE));
        for (long first = 0; first < count; first += Byte.SIZE) {
            int packed = 0;
            for (int bit = 0; bit < Math.min(Byte.SIZE, count - first); bit++) {
                packed |= (longs.getAtIndex(JAVA_LONG, first + bit) != 0 ? 1 : 0) << bit;
            }
            bits.set(JAVA_BYTE, first / Byte.SIZE, (byte) packed);
        }
    }

    private void addNames(EnumType type, MemorySegment longs, long count) {
        var names = new HashMap<Long, byte[]>();
        type.members().forEach((name, value) -> names.put(value, Types.utf8(name)));
        Function<Long, byte[]> digits =
                value -> (type.base().signed() ? Long.toString(value) : Long.toUnsignedString(value)).getBytes(UTF_8);
        out.binary(count, i -> names.computeIfAbsent(longs.getAtIndex(JAVA_LONG, i), digits));
    }

    private void addText(FixedStringType type, MemorySegment fields, long count) {
        long size = type.size();
        if (!isAscii(fields)) {
            // Arrow demands valid UTF-8, which a file need not hold.
            out.binary(count, i -> Types.utf8(type.get(fields, i * size)));
            return;
        }
        out.node(count);
        long[] lengths = new long[(int) count];
        Arrays.setAll(lengths, i -> type.textLength(fields, i * size));
        MemorySegment data = out.buffer(out.offsets(count, i -> lengths[i]));
        long end = 0;
        for (int i = 0; i < count; i++) {
            MemorySegment.copy(fields, i * size, data, end, lengths[i]);
            end += lengths[i];
        }
    }

    private static boolean isAscii(MemorySegment bytes) {
        int all = 0;
        for (long i = 0; i < bytes.byteSize(); i++) {
            all |= bytes.get(JAVA_BYTE, i);
        }
        return all >= 0;
    }
}
