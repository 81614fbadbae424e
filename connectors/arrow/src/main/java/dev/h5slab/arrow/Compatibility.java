package dev.h5slab.arrow;

import dev.h5slab.type.ArrayType;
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
import java.math.BigInteger;
import java.util.List;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Checks that values can pass between an Arrow field and an HDF5 type. */
enum Compatibility {
    READING,
    WRITING;

    void check(Field field, LogicalType column, String path) {
        checkNotEncoded(field, path);
        LogicalType type =
                Meanings.seenAs(field, column.kind() == LogicalType.Kind.NULLABLE ? column.element() : column);
        boolean value = Meanings.isValue(type);
        if (value ? !Meanings.fits(field, type, this == WRITING) : !fits(field.getType(), type.stored())) {
            throw new IllegalArgumentException("The column " + path + " is stored as " + column + ", so it cannot be "
                    + (this == READING ? "read as " : "written from ") + field.getType());
        }
        if (field.getType() instanceof ArrowType.Struct) {
            checkMembers(field.getChildren(), Types.struct(type), path);
        } else if (field.getType().isComplex()) {
            check(field.getChildren().getFirst(), Types.inner(type), path + "[]");
        }
    }

    static void checkNotEncoded(Field field, String path) {
        if (field.getDictionary() != null) {
            throw new IllegalArgumentException("The column " + path + " is dictionary-encoded. Decode it first;"
                    + " a sink does that itself only for the top-level columns of an ArrowReader");
        }
    }

    private void checkMembers(List<Field> fields, LogicalType stored, String path) {
        List<String> names = fields.stream().map(Field::getName).toList();
        Columns.checkDistinct(names);
        if (!stored.names().containsAll(names) || (this == WRITING && !names.containsAll(stored.names()))) {
            throw new IllegalArgumentException(
                    "The column " + path + " has the members " + stored.names() + ", not " + names);
        }
        for (Field field : fields) {
            check(field, stored.member(field.getName()), path + "." + field.getName());
        }
    }

    private boolean fits(ArrowType arrow, Datatype stored) {
        IntegerType integer = Types.integer(stored);
        boolean text =
                stored instanceof FixedStringType || stored instanceof VariableStringType || stored instanceof EnumType;
        boolean list = stored instanceof ArrayType || stored instanceof SequenceType;
        return switch (arrow) {
            case ArrowType.Int _, ArrowType.FloatingPoint _ -> integer != null || stored instanceof FloatType;
            case ArrowType.Decimal decimal ->
                decimal.getScale() == 0
                        && integer != null
                        && (this == WRITING || decimal.getPrecision() >= digits(integer));
            case ArrowType.Bool _ -> stored instanceof EnumType named && named.isBoolean();
            case ArrowType.Utf8 _ -> text;
            case ArrowType.LargeUtf8 _, ArrowType.Utf8View _ -> this == WRITING && text;
            case ArrowType.Binary _ -> Types.isBlob(stored) || isOpaque(stored);
            case ArrowType.LargeBinary _, ArrowType.BinaryView _ ->
                this == WRITING && (Types.isBlob(stored) || isOpaque(stored));
            case ArrowType.FixedSizeBinary bytes -> isOpaque(stored) && stored.size() == bytes.getByteWidth();
            case ArrowType.Struct _ -> stored instanceof CompoundType || stored instanceof ComplexType;
            case ArrowType.List _ -> list;
            case ArrowType.LargeList _ -> this == WRITING && list;
            case ArrowType.FixedSizeList fixed ->
                stored instanceof ArrayType array
                        ? array.shape().length(0) == fixed.getListSize()
                        : this == WRITING && list;
            default -> false;
        };
    }

    private static boolean isOpaque(Datatype type) {
        return (type instanceof OpaqueType || type instanceof RawType) && type.isViewable();
    }

    private static int digits(IntegerType type) {
        int bits = type.precision() - (type.signed() ? 1 : 0);
        return BigInteger.ONE.shiftLeft(bits).toString().length();
    }
}
