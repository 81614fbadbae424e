package dev.h5slab.internal.store;

import static java.lang.foreign.ValueLayout.ADDRESS_UNALIGNED;

import dev.h5slab.internal.lib.H5R;
import dev.h5slab.internal.lib.Library;
import dev.h5slab.internal.value.Decoder;
import dev.h5slab.type.ArrayType;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.ReferenceType;
import dev.h5slab.type.SequenceType;
import dev.h5slab.type.VariableStringType;
import java.lang.foreign.MemorySegment;

/** The memory that libhdf5 allocates for elements of variable length when it reads them. */
public final class NativeValues {
    private NativeValues() {}

    /** Frees all that these elements point at. libhdf5's own walk misses nested references. */
    public static void release(Datatype type, MemorySegment elements, long count) {
        if (!type.isViewable()) {
            try (var _ = Library.lock()) {
                release(type, elements, 0, count);
            }
        }
    }

    private static void release(Datatype type, MemorySegment memory, long offset, long count) {
        if (type.isViewable()) {
            return;
        }
        for (long at = offset, end = offset + count * type.size(); at < end; at += type.size()) {
            switch (type) {
                case CompoundType compound -> {
                    for (CompoundType.Member member : compound.members()) {
                        release(member.type(), memory, at + member.offset(), 1);
                    }
                }
                case ArrayType array ->
                    release(array.element(), memory, at, array.shape().elementCount());
                case SequenceType sequence -> {
                    MemorySegment items = Decoder.items(sequence, memory, at);
                    release(
                            sequence.element(),
                            items,
                            0,
                            items.byteSize() / sequence.element().size());
                    Library.free(items);
                }
                case VariableStringType _ -> Library.free(memory.get(ADDRESS_UNALIGNED, at));
                default -> {
                    if (type == ReferenceType.UNIVERSAL && !References.isNull(memory.asSlice(at, type.size()))) {
                        H5R.destroyUniversal(memory.asSlice(at, type.size()));
                    }
                }
            }
        }
    }
}
