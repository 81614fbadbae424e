package dev.h5slab.type;

import java.lang.foreign.AddressLayout;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.PaddingLayout;
import java.lang.foreign.SequenceLayout;
import java.lang.foreign.StructLayout;
import java.lang.foreign.UnionLayout;
import java.lang.foreign.ValueLayout;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashMap;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** Derives a datatype from a memory layout, refined by the stored type where there is one. */
final class LayoutReader {
    private LayoutReader() {}

    static Datatype read(MemoryLayout layout, @Nullable Datatype stored) {
        return switch (layout) {
            case StructLayout struct -> struct(struct, stored);
            case SequenceLayout sequence -> sequence(sequence, stored);
            case ValueLayout.OfBoolean _ -> Datatype.BOOL;
            case ValueLayout.OfChar value -> Datatype.UINT16.withOrder(value.order());
            case ValueLayout.OfFloat value -> Datatype.FLOAT32.withOrder(value.order());
            case ValueLayout.OfDouble value -> Datatype.FLOAT64.withOrder(value.order());
            case AddressLayout _, UnionLayout _, PaddingLayout _ ->
                throw new IllegalArgumentException(
                        "HDF5 has no type for an address, a union or bare padding, as in the layout " + layout);
            case ValueLayout value -> integer(value, stored);
        };
    }

    static CompoundType struct(StructLayout struct, @Nullable Datatype stored) {
        var storedTypes = new HashMap<String, Datatype>();
        if (stored instanceof CompoundType compound) {
            compound.members().forEach(member -> storedTypes.put(member.name(), member.type()));
        }
        var members = new ArrayList<CompoundType.Member>();
        long offset = 0;
        for (MemoryLayout part : struct.memberLayouts()) {
            if (!(part instanceof PaddingLayout)) {
                String name = part.name()
                        .orElseThrow(() -> new IllegalArgumentException(
                                "The member " + part + " of " + struct + " needs a name; give it one with withName"));
                members.add(new CompoundType.Member(name, offset, read(part, storedTypes.get(name))));
            }
            offset += part.byteSize();
        }
        return new CompoundType(struct.byteSize(), members);
    }

    private static Datatype integer(ValueLayout value, @Nullable Datatype stored) {
        long size = value.byteSize();
        IntegerType signed = IntegerType.of(size, true).withOrder(value.order());
        if (stored == null || stored.size() != size) {
            return signed;
        }
        return switch (stored) {
            case IntegerType integer -> integer.toNative().withOrder(value.order());
            case BitfieldType _ -> new BitfieldType(size, value.order(), signed.precision(), 0);
            case EnumType named -> new EnumType(named.base().toNative().withOrder(value.order()), named.members());
            case FloatType real when size < Float.BYTES -> real.withOrder(value.order());
            default -> signed;
        };
    }

    private static Datatype sequence(SequenceLayout sequence, @Nullable Datatype stored) {
        long count = sequence.elementCount();
        if (sequence.elementLayout() instanceof ValueLayout.OfByte) {
            if (stored instanceof FixedStringType text) {
                // C code expects zeros after the text, whatever the file pads with.
                return text.padding() == FixedStringType.Padding.SPACE_PADDED
                        ? new FixedStringType(count, FixedStringType.Padding.NULL_PADDED, text.encoding())
                        : new FixedStringType(count, text.padding(), text.encoding());
            }
            if (stored instanceof AtomicType && stored.isViewable() && stored.size() == count) {
                return stored.layout() instanceof SequenceLayout ? stored : Datatype.array(Datatype.INT8, count);
            }
        }
        Datatype inner = read(sequence.elementLayout(), stored instanceof ArrayType array ? row(array) : null);
        if (inner instanceof ArrayType rows) {
            long[] lengths = LongStream.concat(
                            LongStream.of(count), LongStream.of(rows.shape().toArray()))
                    .toArray();
            return Datatype.array(rows.element(), lengths);
        }
        return Datatype.array(inner, count);
    }

    /** What one step along an array's first axis holds. */
    private static Datatype row(ArrayType array) {
        long[] lengths = array.shape().toArray();
        return lengths.length == 1
                ? array.element()
                : Datatype.array(array.element(), Arrays.copyOfRange(lengths, 1, lengths.length));
    }
}
