package dev.h5slab;

import dev.h5slab.internal.memory.Strides;
import dev.h5slab.internal.value.HeapLimit;
import dev.h5slab.space.Shape;
import dev.h5slab.type.ArrayType;
import dev.h5slab.type.BitfieldType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.IntegerType;
import java.lang.foreign.MemorySegment;
import java.lang.reflect.Array;

/** Reads into Java arrays of any depth. */
final class NestedArrays {
    private NestedArrays() {}

    /** With {@code bits}, integers as wide as the array's are not converted. */
    static <T> T read(Contents given, Class<T> kind, boolean bits) {
        Contents contents = Reads.settled(given);
        long[] lengths = contents.shape().toArray();
        for (Datatype type = contents.type(); type instanceof ArrayType array; type = array.element()) {
            lengths = Strides.concat(lengths, array.shape().toArray());
        }
        Class<?> item = kind;
        int depth = 0;
        for (; item.isArray(); depth++) {
            item = item.getComponentType();
        }
        if (depth == 0 || (depth > 1 && depth != lengths.length)) {
            throw new IllegalArgumentException(
                    "A " + kind.getSimpleName() + " cannot hold " + given + ", which has the shape " + Shape.of(lengths)
                            + "; give it one level for each axis, or one in all");
        }
        Object flat = bits ? bits(contents, item) : values(contents, item);
        return kind.cast(depth == 1 ? flat : nest(flat, 0, lengths, 0, kind));
    }

    private static Object values(Contents contents, Class<?> item) {
        return switch (item.getName()) {
            case "byte" -> Reads.numbers(contents, Datatype.INT8, byte[]::new, MemorySegment::ofArray);
            case "short" -> contents.readShorts();
            case "int" -> contents.readInts();
            case "long" -> contents.readLongs();
            case "float" -> contents.readFloats();
            case "double" -> contents.readDoubles();
            case "boolean" -> contents.readBooleans();
            case "java.lang.String" -> contents.readStrings();
            default ->
                throw new IllegalArgumentException(
                        "An array to read into holds primitive numbers, booleans or strings, not "
                                + item.getSimpleName());
        };
    }

    private static Object bits(Contents contents, Class<?> item) {
        Datatype stored = Reads.item(contents.type());
        if (stored instanceof IntegerType || stored instanceof BitfieldType) {
            boolean signed = stored instanceof IntegerType integer && integer.signed();
            if (item == byte.class && stored.size() == Byte.BYTES) {
                return Reads.numbers(
                        contents, signed ? Datatype.INT8 : Datatype.UINT8, byte[]::new, MemorySegment::ofArray);
            } else if (item == short.class && stored.size() == Short.BYTES) {
                return Reads.numbers(
                        contents, signed ? Datatype.INT16 : Datatype.UINT16, short[]::new, MemorySegment::ofArray);
            } else if (item == int.class && stored.size() == Integer.BYTES) {
                return Reads.numbers(
                        contents, signed ? Datatype.INT32 : Datatype.UINT32, int[]::new, MemorySegment::ofArray);
            } else if (item == long.class && stored.size() == Long.BYTES) {
                return Reads.numbers(
                        contents, signed ? Datatype.INT64 : Datatype.UINT64, long[]::new, MemorySegment::ofArray);
            }
        }
        throw new IllegalArgumentException(
                contents + " holds " + stored + ", which is no integer with the width of " + item.getSimpleName());
    }

    /** Builds the array with this number among those of its level. */
    private static Object nest(Object flat, long number, long[] lengths, int axis, Class<?> kind) {
        Object array = HeapLimit.array(lengths[axis], 1, length -> Array.newInstance(kind.getComponentType(), length));
        int length = (int) lengths[axis];
        if (axis == lengths.length - 1) {
            System.arraycopy(flat, (int) (number * length), array, 0, length);
        } else {
            for (int i = 0; i < length; i++) {
                Array.set(array, i, nest(flat, number * length + i, lengths, axis + 1, kind.getComponentType()));
            }
        }
        return array;
    }
}
