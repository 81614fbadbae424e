package dev.h5slab.type;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BOOLEAN;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import java.lang.foreign.MemoryLayout;
import java.lang.foreign.StructLayout;
import java.lang.foreign.ValueLayout;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/** Projects a datatype onto a memory layout. */
final class LayoutWriter {
    private LayoutWriter() {}

    static MemoryLayout write(Datatype type) {
        return write(type, Long.BYTES);
    }

    static long naturalAlignment(Datatype type) {
        return switch (type) {
            case ArrayType array -> naturalAlignment(array.element());
            case CompoundType compound ->
                compound.members().stream()
                        .mapToLong(member -> naturalAlignment(member.type()))
                        .max()
                        .orElse(1);
            default -> type.isViewable() ? write(type).byteAlignment() : ADDRESS.byteAlignment();
        };
    }

    private static MemoryLayout write(Datatype type, long alignment) {
        return switch (type) {
            case IntegerType integer -> integer(integer.size(), integer.order(), alignment);
            case BitfieldType bits -> write(bits.asInteger(), alignment);
            case EnumType named -> named.equals(Datatype.BOOL) ? JAVA_BOOLEAN : write(named.base(), alignment);
            case FloatType real
            when real.toNative().equals(Datatype.FLOAT32) -> value(JAVA_FLOAT, real.order(), alignment);
            case FloatType real
            when real.toNative().equals(Datatype.FLOAT64) -> value(JAVA_DOUBLE, real.order(), alignment);
            case FloatType real -> integer(real.size(), real.order(), alignment);
            case ComplexType complex -> write(Datatype.complex(complex.part()), alignment);
            case FixedStringType _, OpaqueType _, RawType _ -> MemoryLayout.sequenceLayout(type.size(), JAVA_BYTE);
            case ArrayType array -> sequence(array, alignment);
            case CompoundType compound -> struct(compound, alignment);
            case VariableStringType _, SequenceType _, ReferenceType _ ->
                throw new UnsupportedOperationException(type + " has no layout; it travels as a Java value");
        };
    }

    private static MemoryLayout integer(long size, ByteOrder order, long alignment) {
        for (ValueLayout carrier : List.of(JAVA_BYTE, JAVA_SHORT, JAVA_INT, JAVA_LONG)) {
            if (carrier.byteSize() == size) {
                return value(carrier, order, alignment);
            }
        }
        return MemoryLayout.sequenceLayout(size, JAVA_BYTE);
    }

    private static ValueLayout value(ValueLayout carrier, ByteOrder order, long alignment) {
        return carrier.withOrder(order).withByteAlignment(Math.min(carrier.byteSize(), alignment));
    }

    private static MemoryLayout sequence(ArrayType array, long alignment) {
        MemoryLayout layout = write(array.element(), alignment);
        for (int axis = array.shape().rank() - 1; axis >= 0; axis--) {
            layout = MemoryLayout.sequenceLayout(array.shape().length(axis), layout);
        }
        return layout;
    }

    private static StructLayout struct(CompoundType compound, long alignment) {
        var parts = new ArrayList<MemoryLayout>();
        long end = 0;
        for (CompoundType.Member member : CompoundType.byOffset(compound.members())) {
            if (member.offset() > end) {
                parts.add(MemoryLayout.paddingLayout(member.offset() - end));
            }
            // The size counts too, so that the member is aligned in every element of a sequence.
            long possible = Long.lowestOneBit(alignment | member.offset() | compound.size());
            parts.add(write(member.type(), possible).withName(member.name()));
            end = member.offset() + member.type().size();
        }
        if (compound.size() > end) {
            parts.add(MemoryLayout.paddingLayout(compound.size() - end));
        }
        return MemoryLayout.structLayout(parts.toArray(new MemoryLayout[0]));
    }
}
