package dev.h5slab.internal.value;

import static java.lang.foreign.ValueLayout.ADDRESS_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.h5slab.internal.convert.Scalars;
import dev.h5slab.internal.file.OpenFile;
import dev.h5slab.internal.lib.H5R;
import dev.h5slab.internal.lib.Library;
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

/** Turns elements in libhdf5's memory form into Java values. References need the library's lock. */
public final class Decoder {
    private final OpenFile file;
    private final Pointer.Wrapper wrapper;

    public Decoder(OpenFile file, Pointer.Wrapper wrapper) {
        this.file = file;
        this.wrapper = wrapper;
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

    private @Nullable Object value(Datatype type, MemorySegment memory, long offset) {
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
            case ReferenceType kind -> {
                Pointer pointer = References.read(kind, memory.asSlice(offset, kind.size()), file);
                yield pointer == null ? null : wrapper.wrap(pointer);
            }
            default -> Scalars.get(type, memory, offset);
        };
    }

    /** An hvl_t is a count and a pointer. */
    private static MemorySegment items(SequenceType type, MemorySegment memory, long offset) {
        MemorySegment pointer = memory.get(ADDRESS_UNALIGNED, offset + Long.BYTES);
        long count = pointer.address() == 0 ? 0 : memory.get(JAVA_LONG_UNALIGNED, offset);
        return Pointers.bytes(pointer, count * type.element().size());
    }

    /** Frees all that libhdf5 allocated while it read these elements. Its own walk misses nested references. */
    public static void release(Datatype type, MemorySegment memory, long offset, long count) {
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
                    MemorySegment items = items(sequence, memory, at);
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
