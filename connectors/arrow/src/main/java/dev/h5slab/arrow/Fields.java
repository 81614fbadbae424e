package dev.h5slab.arrow;

import dev.h5slab.type.ComplexType;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.type.FixedStringType;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.IntegerType;
import dev.h5slab.type.LogicalType;
import dev.h5slab.type.OpaqueType;
import dev.h5slab.type.RawType;
import dev.h5slab.type.SequenceType;
import dev.h5slab.type.VariableStringType;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Chooses the Arrow field for a stored type. */
final class Fields {
    private Fields() {}

    /** Returns the field that holds a type; {@code path} names it in errors. */
    static Field of(String name, LogicalType type, String path) {
        boolean nullable = Meanings.isNullable(type);
        LogicalType value = type.kind() == LogicalType.Kind.NULLABLE ? type.element() : type;
        Datatype stored = value.stored();
        List<Field> children = List.of();
        ArrowType arrow;
        if (Meanings.isValue(value)) {
            arrow = Meanings.toArrow(value);
        } else if (value.kind() == LogicalType.Kind.LIST && !(value.isPlain() && Types.isBlob(stored))) {
            arrow = Types.isArray(value)
                    ? new ArrowType.FixedSizeList(Math.toIntExact(Types.length(value)))
                    : ArrowType.List.INSTANCE;
            children = List.of(of("item", Types.inner(value), path));
        } else if (stored instanceof CompoundType || stored instanceof ComplexType) {
            LogicalType struct = Types.struct(value);
            arrow = ArrowType.Struct.INSTANCE;
            children = struct.names().stream()
                    .map(member -> of(member, struct.member(member), path + "." + member))
                    .toList();
        } else {
            arrow = leaf(stored, path);
        }
        Map<String, String> metadata = value.kind() == LogicalType.Kind.UUID ? Meanings.UUID_METADATA : Map.of();
        return new Field(name, new FieldType(nullable, arrow, null, metadata), children);
    }

    private static ArrowType leaf(Datatype type, String path) {
        IntegerType integer = Types.integer(type);
        return switch (type) {
            case EnumType named -> named.isBoolean() ? ArrowType.Bool.INSTANCE : ArrowType.Utf8.INSTANCE;
            case FixedStringType _, VariableStringType _ -> ArrowType.Utf8.INSTANCE;
            case SequenceType _ -> ArrowType.Binary.INSTANCE;
            case FloatType real -> new ArrowType.FloatingPoint(precision(real));
            case OpaqueType _, RawType _
            when type.isViewable() -> new ArrowType.FixedSizeBinary(Math.toIntExact(type.size()));
            default -> {
                if (integer == null || integer.size() > Long.BYTES) {
                    throw new IllegalArgumentException("The column " + path + " holds " + type
                            + ", which Arrow has no type for; choose the other columns");
                }
                int bytes = Integer.highestOneBit(2 * (int) integer.size() - 1);
                yield new ArrowType.Int(Byte.SIZE * bytes, integer.signed());
            }
        };
    }

    private static FloatingPointPrecision precision(FloatType real) {
        FloatType plain = real.toNative();
        if (plain.equals(Datatype.FLOAT16)) {
            return FloatingPointPrecision.HALF;
        }
        boolean single = plain.equals(Datatype.FLOAT32) || plain.equals(Datatype.BFLOAT16);
        return single ? FloatingPointPrecision.SINGLE : FloatingPointPrecision.DOUBLE;
    }
}
