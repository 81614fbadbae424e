package dev.h5slab.internal.convert.atomic;

import dev.h5slab.internal.convert.loop.Operation;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.type.IntegerType;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.HashMap;
import java.util.Map;

/** Converts an enum to another by name, or an integer to the member that has its value. */
final class EnumMapping implements Operation.Elementwise {
    private final IntegerType source;
    private final EnumType to;
    private final Map<BigInteger, String> names = new HashMap<>();
    private final boolean fromEnum;

    EnumMapping(Datatype from, IntegerType source, EnumType to) {
        this.source = source;
        this.to = to;
        this.fromEnum = from instanceof EnumType;
        if (from instanceof EnumType named) {
            named.members().forEach((name, bits) -> names.put(ExactNumber.valueOf(source, bits), name));
        }
    }

    @Override
    public boolean convert(MemorySegment src, long srcAt, MemorySegment dst, long dstAt) {
        BigInteger value = ExactNumber.readInteger(source, src, srcAt);
        String name = names.get(value);
        if (name != null) {
            Long bits = to.members().get(name);
            return bits != null
                    && ExactNumber.of(ExactNumber.valueOf(to.base(), bits)).write(to.base(), false, dst, dstAt);
        }
        return to.members().containsValue(value.longValue()) != fromEnum
                && ExactNumber.of(value).write(to.base(), false, dst, dstAt);
    }

    @Override
    public boolean mayFail() {
        return true;
    }
}
