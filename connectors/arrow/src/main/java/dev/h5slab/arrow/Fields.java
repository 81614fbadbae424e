package dev.h5slab.arrow;

import dev.h5slab.space.Shape;
import dev.h5slab.type.ArrayType;
import dev.h5slab.type.ComplexType;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.type.FixedStringType;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.IntegerType;
import dev.h5slab.type.OpaqueType;
import dev.h5slab.type.RawType;
import dev.h5slab.type.SequenceType;
import dev.h5slab.type.VariableStringType;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.FloatingPointPrecision;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;

/** Chooses the Arrow field for an HDF5 type, and the HDF5 type for an Arrow field. */
final class Fields {
    /** The digits of the largest unsigned 64-bit integer. */
    private static final int UINT64_DIGITS = 20;

    private static final int INT64_SAFE_DIGITS = 18;

    private Fields() {}

    /** Returns the field that holds a type; {@code path} names it in errors. */
    static Field of(String name, Datatype type, String path) {
        return switch (type) {
            case ArrayType array ->
                field(
                        name,
                        new ArrowType.FixedSizeList(
                                Math.toIntExact(array.shape().length(0))),
                        List.of(of("item", Types.inner(array), path)));
            case SequenceType sequence
            when !Types.isBlob(sequence) ->
                field(name, ArrowType.List.INSTANCE, List.of(of("item", sequence.element(), path)));
            case CompoundType _, ComplexType _ ->
                field(
                        name,
                        ArrowType.Struct.INSTANCE,
                        Types.struct(type).members().stream()
                                .map(member -> of(member.name(), member.type(), path + "." + member.name()))
                                .toList());
            default -> field(name, leaf(type, path), List.of());
        };
    }

    private static Field field(String name, ArrowType type, List<Field> children) {
        return new Field(name, FieldType.notNullable(type), children);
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

    /** Returns the compound that stores these fields; {@code prefix} goes before their names in errors. */
    static CompoundType compound(List<Field> fields, String prefix) {
        if (fields.isEmpty()) {
            throw new IllegalArgumentException("HDF5 cannot store " + prefix + "{}, which has no fields");
        }
        CompoundType type = Datatype.compound();
        for (Field field : fields) {
            type = type.add(field.getName(), stored(field, prefix + field.getName()));
        }
        return type;
    }

    private static Datatype stored(Field field, String path) {
        Compatibility.checkNotEncoded(field, path);
        return switch (field.getType()) {
            case ArrowType.Int integer -> IntegerType.of(integer.getBitWidth() / Byte.SIZE, integer.getIsSigned());
            case ArrowType.FloatingPoint real -> Types.ofFloat(real);
            case ArrowType.Decimal decimal
            when decimal.getScale() == 0 && decimal.getPrecision() <= INT64_SAFE_DIGITS -> Datatype.INT64;
            case ArrowType.Decimal decimal
            when decimal.getScale() == 0 && decimal.getPrecision() == UINT64_DIGITS -> Datatype.UINT64;
            case ArrowType.Bool _ -> Datatype.BOOL;
            case ArrowType.Utf8 _, ArrowType.LargeUtf8 _, ArrowType.Utf8View _ -> Datatype.STRING;
            case ArrowType.Binary _, ArrowType.LargeBinary _, ArrowType.BinaryView _ ->
                Datatype.sequence(Datatype.UINT8);
            case ArrowType.FixedSizeBinary bytes -> new OpaqueType(bytes.getByteWidth(), "");
            case ArrowType.Struct _ -> compound(field.getChildren(), path + ".");
            case ArrowType.List _, ArrowType.LargeList _ ->
                Datatype.sequence(stored(field.getChildren().getFirst(), path));
            case ArrowType.FixedSizeList list ->
                array(stored(field.getChildren().getFirst(), path), list.getListSize());
            default ->
                throw new IllegalArgumentException("The column " + path + " holds " + field.getType()
                        + ", which HDF5 has no type for; cast it to a number or to text");
        };
    }

    private static ArrayType array(Datatype element, int length) {
        if (element instanceof ArrayType(Datatype leaf, Shape shape)) {
            return Datatype.array(
                    leaf,
                    LongStream.concat(LongStream.of(length), LongStream.of(shape.toArray()))
                            .toArray());
        }
        return Datatype.array(element, length);
    }
}
