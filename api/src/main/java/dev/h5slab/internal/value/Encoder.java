package dev.h5slab.internal.value;

import static java.lang.foreign.ValueLayout.ADDRESS_UNALIGNED;
import static java.lang.foreign.ValueLayout.JAVA_LONG_UNALIGNED;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.convert.Scalars;
import dev.h5slab.internal.memory.Buffer;
import dev.h5slab.internal.memory.Utf8;
import dev.h5slab.type.ArrayType;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.Overflow;
import dev.h5slab.type.ReferenceType;
import dev.h5slab.type.SequenceType;
import dev.h5slab.type.VariableStringType;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Turns Java values into elements in libhdf5's memory form, which last until it is closed. It runs the caller's lists
 * and maps, so no lock may be held.
 */
public final class Encoder implements AutoCloseable {
    private static final long SLAB_BYTES = 64 << 10;

    private final List<Buffer> buffers = new ArrayList<>();
    private final SegmentAllocator bodies = (size, _) -> allocate(size);
    private final ReferenceCodec references;
    private final Overflow overflow;

    /** Where small values are put one after another, since an allocation each would cost more than they do. */
    private MemorySegment slab = MemorySegment.NULL;

    private long slabUsed;
    private long allocatedBytes;

    public Encoder(ReferenceCodec references, Overflow overflow) {
        this.references = references;
        this.overflow = overflow;
    }

    public MemorySegment encode(Datatype type, List<?> values, long count) {
        if (values.size() != count) {
            throw new IllegalArgumentException(count + " values are needed, but " + values.size() + " were given");
        }
        MemorySegment memory = allocate(type, count);
        long index = 0;
        for (Object value : values) {
            try {
                put(type, memory, index++ * type.size(), value);
            } catch (Hdf5Exception failure) {
                String reason = failure.reason() + (count == 1 ? "" : " (at index " + (index - 1) + " of the values)");
                throw new Hdf5Exception(failure.kind(), reason, failure.frames(), failure.getCause());
            }
        }
        return memory;
    }

    public MemorySegment allocate(Datatype type, long count) {
        return allocate(Math.max(1, Math.multiplyExact(count, type.size()))).fill((byte) 0);
    }

    private MemorySegment allocate(long size) {
        allocatedBytes += size;
        if (size > slab.byteSize() - slabUsed) {
            Buffer buffer = Buffer.take(size > SLAB_BYTES / 4 ? size : SLAB_BYTES);
            buffers.add(buffer);
            if (size > SLAB_BYTES / 4) {
                return buffer.segment();
            }
            slab = buffer.segment();
            slabUsed = 0;
        }
        MemorySegment memory = slab.asSlice(slabUsed, size);
        slabUsed += (size + Long.BYTES - 1) & -Long.BYTES;
        return memory;
    }

    public long allocatedBytes() {
        return allocatedBytes;
    }

    /** Encodes one element into memory that this encoder allocated. */
    public void put(Datatype type, MemorySegment memory, long offset, @Nullable Object value) {
        if (value == null) {
            if (type instanceof ReferenceType) {
                return;
            }
            throw new IllegalArgumentException("HDF5 has no null for " + type);
        }
        switch (type) {
            case CompoundType compound -> putMembers(compound, memory, offset, value);
            case ArrayType array -> {
                List<?> items = items(array.element(), value);
                if (items.size() != array.shape().elementCount()) {
                    throw new IllegalArgumentException(array + " cannot hold " + items.size() + " values");
                }
                putAll(array.element(), memory, offset, items);
            }
            case SequenceType sequence -> {
                List<?> items = items(sequence.element(), value);
                MemorySegment body = allocate(sequence.element(), items.size());
                putAll(sequence.element(), body, 0, items);
                memory.set(JAVA_LONG_UNALIGNED, offset, items.size());
                memory.set(ADDRESS_UNALIGNED, offset + Long.BYTES, body);
            }
            case VariableStringType _ -> {
                if (!(value instanceof CharSequence text)) {
                    throw wrongClass(type, "a String", value);
                }
                memory.set(ADDRESS_UNALIGNED, offset, Utf8.toCString(text.toString(), bodies));
            }
            case ReferenceType kind -> {
                if (!references.encode(kind, memory.asSlice(offset, kind.size()), value)) {
                    throw wrongClass(kind, "a Reference", value);
                }
            }
            default -> Scalars.set(type, memory, offset, value, overflow);
        }
    }

    private void putAll(Datatype type, MemorySegment memory, long offset, List<?> items) {
        int index = 0;
        for (Object item : items) {
            put(type, memory, offset + index++ * type.size(), item);
        }
    }

    private static List<?> items(Datatype element, Object value) {
        List<?> items = JavaData.asList(value);
        if (items == null) {
            throw new IllegalArgumentException("Several " + element + " take a List or an array, not a "
                    + value.getClass().getTypeName());
        }
        return items;
    }

    private void putMembers(CompoundType type, MemorySegment memory, long offset, Object value) {
        if (!(value instanceof Map<?, ?> members)) {
            throw wrongClass(type, "a Map from names to values", value);
        }
        if (members.size() != type.members().size()) {
            throw wrongMembers(type, members);
        }
        for (CompoundType.Member member : type.members()) {
            Object held = members.get(member.name());
            if (held == null && !members.containsKey(member.name())) {
                throw wrongMembers(type, members);
            }
            try {
                put(member.type(), memory, offset + member.offset(), held);
            } catch (IllegalArgumentException wrong) {
                throw new IllegalArgumentException("Member \"" + member.name() + "\": " + wrong.getMessage(), wrong);
            } catch (Hdf5Exception misfit) {
                throw new Hdf5Exception(misfit.kind(), "Member \"" + member.name() + "\": " + misfit.reason());
            }
        }
    }

    private static IllegalArgumentException wrongMembers(CompoundType type, Map<?, ?> members) {
        return new IllegalArgumentException("The members " + type.names() + " are needed, not " + members.keySet());
    }

    private static IllegalArgumentException wrongClass(Datatype type, String wanted, Object value) {
        return new IllegalArgumentException(
                type + " takes " + wanted + ", not a " + value.getClass().getTypeName());
    }

    @Override
    public void close() {
        buffers.forEach(Buffer::close);
    }
}
