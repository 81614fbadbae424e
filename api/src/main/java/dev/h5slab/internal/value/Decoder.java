package dev.h5slab.internal.value;

import static java.lang.foreign.ValueLayout.ADDRESS_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.h5slab.internal.convert.Scalars;
import dev.h5slab.internal.lib.Pointers;
import dev.h5slab.type.ArrayType;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.ReferenceType;
import dev.h5slab.type.SequenceType;
import dev.h5slab.type.VariableStringType;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Turns elements in libhdf5's memory form into Java values. */
public final class Decoder {
    private final ReferenceCodec references;

    public Decoder(ReferenceCodec references) {
        this.references = references;
    }

    public List<@Nullable Object> list(Datatype type, MemorySegment elements, long count) {
        return HeapLimit.build(count, () -> list(type, elements, 0, count));
    }

    private List<@Nullable Object> list(Datatype type, MemorySegment memory, long offset, long count) {
        var values = new ArrayList<@Nullable Object>(HeapLimit.checkValues(type, count));
        for (long i = 0; i < count; i++) {
            values.add(value(type, memory, offset + i * type.size()));
        }
        return Collections.unmodifiableList(values);
    }

    public @Nullable Object value(Datatype type, MemorySegment memory, long offset) {
        return switch (type) {
            case CompoundType compound -> {
                var members = new LinkedHashMap<String, @Nullable Object>();
                for (CompoundType.Member member : compound.members()) {
                    members.put(member.name(), value(member.type(), memory, offset + member.offset()));
                }
                yield Collections.unmodifiableMap(members);
            }
            case ArrayType array ->
                list(array.element(), memory, offset, array.shape().elementCount());
            case SequenceType sequence -> {
                MemorySegment items = items(sequence, memory, offset);
                yield list(
                        sequence.element(),
                        items,
                        0,
                        items.byteSize() / sequence.element().size());
            }
            case VariableStringType _ -> Pointers.text(memory.get(ADDRESS_UNALIGNED, offset));
            case ReferenceType kind -> references.decode(kind, memory.asSlice(offset, kind.size()));
            default -> Scalars.get(type, memory, offset);
        };
    }

    /** An hvl_t is a count and a pointer. */
    public static MemorySegment items(SequenceType type, MemorySegment memory, long offset) {
        MemorySegment pointer = memory.get(ADDRESS_UNALIGNED, offset + Long.BYTES);
        long count = pointer.address() == 0 ? 0 : memory.get(JAVA_LONG_UNALIGNED, offset);
        return Pointers.bytes(pointer, count * type.element().size());
    }
}
