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
                release(type, elements, 0, type.size(), count);
            }
        }
    }

    /** Goes by columns, so that the type is examined once for many elements. */
    private static void release(Datatype type, MemorySegment memory, long offset, long stride, long count) {
        if (type.isViewable()) {
            return;
        } else if (type instanceof CompoundType compound) {
            for (CompoundType.Member member : compound.members()) {
                release(member.type(), memory, offset + member.offset(), stride, count);
            }
            return;
        }
        for (long at = offset, end = offset + count * stride; at < end; at += stride) {
            if (type instanceof VariableStringType) {
                Library.free(memory.get(ADDRESS_UNALIGNED, at));
            } else if (type instanceof ArrayType array) {
                Datatype item = array.element();
                release(item, memory, at, item.size(), array.shape().elementCount());
            } else if (type instanceof SequenceType sequence) {
                Datatype item = sequence.element();
                MemorySegment items = Decoder.items(sequence, memory, at);
                release(item, items, 0, item.size(), items.byteSize() / item.size());
                Library.free(items);
            } else if (type == ReferenceType.UNIVERSAL && !References.isNull(memory.asSlice(at, type.size()))) {
                H5R.destroyUniversal(memory.asSlice(at, type.size()));
            }
        }
    }
}
