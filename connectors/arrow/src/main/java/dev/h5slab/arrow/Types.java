package dev.h5slab.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.h5slab.type.ArrayType;
import dev.h5slab.type.BitfieldType;
import dev.h5slab.type.ComplexType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.IntegerType;
import dev.h5slab.type.LogicalType;
import dev.h5slab.type.SequenceType;
import java.util.Arrays;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.jspecify.annotations.Nullable;

/** Takes HDF5 types apart in the way that Arrow nests them. */
final class Types {
    private Types() {}

    /** Tells whether a type is a fixed-size list, which the array that stores a UUID is not. */
    static boolean isArray(LogicalType type) {
        return type.kind() == LogicalType.Kind.LIST && type.stored() instanceof ArrayType;
    }

    /** Returns the length of an array's first axis. */
    static long length(LogicalType array) {
        return ((ArrayType) array.stored()).shape().length(0);
    }

    /** Returns the items of a sequence, or what is left of an array without its first axis. */
    static LogicalType inner(LogicalType list) {
        long[] lengths =
                list.stored() instanceof ArrayType array ? array.shape().toArray() : new long[1];
        return lengths.length == 1
                ? list.element()
                : LogicalType.array(list.element(), Arrays.copyOfRange(lengths, 1, lengths.length));
    }

    /** Returns the type within all arrays. */
    static LogicalType leaf(LogicalType type) {
        return isArray(type) ? leaf(type.element()) : type;
    }

    /** Returns the same arrays around another leaf. */
    static Datatype withLeaf(Datatype type, Datatype leaf) {
        return type instanceof ArrayType array ? new ArrayType(withLeaf(array.element(), leaf), array.shape()) : leaf;
    }

    /** Returns the members of a compound or of a complex number. */
    static LogicalType struct(LogicalType type) {
        return type.stored() instanceof ComplexType complex ? LogicalType.of(Datatype.complex(complex.part())) : type;
    }

    /** Returns the integer that a type stores, or null. */
    static @Nullable IntegerType integer(Datatype type) {
        return switch (type) {
            case IntegerType integer -> integer;
            case BitfieldType bits -> bits.asInteger();
            case EnumType named -> named.base();
            default -> null;
        };
    }

    static boolean isBlob(Datatype type) {
        return type instanceof SequenceType(IntegerType element) && element.size() == 1 && !element.signed();
    }

    /** Returns the type that describes the data buffer of an Arrow vector, or null if no type does. */
    static @Nullable Datatype ofBuffer(ArrowType arrow, Datatype stored) {
        return switch (arrow) {
            case ArrowType.Int integer -> IntegerType.of(integer.getBitWidth() / Byte.SIZE, integer.getIsSigned());
            case ArrowType.FloatingPoint real -> ofFloat(real);
            case ArrowType.Decimal decimal -> IntegerType.of(decimal.getBitWidth() / Byte.SIZE, true);
            case ArrowType.FixedSizeBinary _ -> stored;
            default -> null;
        };
    }

    static FloatType ofFloat(ArrowType.FloatingPoint real) {
        return switch (real.getPrecision()) {
            case HALF -> Datatype.FLOAT16;
            case SINGLE -> Datatype.FLOAT32;
            case DOUBLE -> Datatype.FLOAT64;
        };
    }

    /** Returns valid UTF-8. The core gives a malformed byte as a lone surrogate, which becomes U+FFFD here. */
    static byte[] utf8(String text) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                int[] points = text.codePoints()
                        .map(point -> Character.getType(point) == Character.SURROGATE ? 0xFFFD : point)
                        .toArray();
                return new String(points, 0, points.length).getBytes(UTF_8);
            }
        }
        return text.getBytes(UTF_8);
    }
}
