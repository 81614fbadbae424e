package dev.h5slab.internal.value;

import dev.h5slab.type.ReferenceType;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Translates the references of one file, which only that file can make sense of. */
public interface ReferenceCodec {
    /** Returns null for a reference that points nowhere. */
    @Nullable
    Object decode(ReferenceType type, MemorySegment slot);

    /** Returns false if the value is no reference. */
    boolean encode(ReferenceType type, MemorySegment slot, Object value);
}
