package dev.h5slab.arrow;

import dev.h5slab.type.ArrayType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.IntegerType;
import dev.h5slab.type.LogicalType;
import dev.h5slab.type.OpaqueType;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.LongStream;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Chooses the type in which a new table stores Arrow's fields. */
final class StoredTypes {
    /** The digits of the largest unsigned 64-bit integer. */
    private static final int UINT64_DIGITS = 20;

    static final int INT64_SAFE_DIGITS = 18;

    private final ColumnOptions options;
    private final List<String> textColumns = new ArrayList<>();

    private StoredTypes(ColumnOptions options) {
        this.options = options;
    }

    /** Returns the compound that stores these fields. */
    static LogicalType of(List<Field> fields, ColumnOptions options) {
        var types = new StoredTypes(options);
        LogicalType row = types.compound(fields, "");
        for (String column : options.fixedText().keySet()) {
            if (!types.textColumns.contains(column)) {
                throw new IllegalArgumentException("There is no column of text \"" + column
                        + "\" to fix the length of; there are " + types.textColumns);
            }
        }
        return row;
    }

    private LogicalType compound(List<Field> fields, String prefix) {
        if (fields.isEmpty()) {
            throw new IllegalArgumentException("HDF5 cannot store " + prefix + "{}, which has no fields");
        }
        LogicalType type = LogicalType.compound();
        for (Field field : fields) {
            type = type.add(field.getName(), stored(field, prefix + field.getName()));
        }
        return type;
    }

    private LogicalType stored(Field field, String path) {
        Compatibility.checkNotEncoded(field, path);
        LogicalType type = switch (field.getType()) {
            case ArrowType.Struct _ -> compound(field.getChildren(), path + ".");
            case ArrowType.List _, ArrowType.LargeList _ ->
                LogicalType.sequence(stored(field.getChildren().getFirst(), path + "[]"));
            case ArrowType.FixedSizeList list ->
                array(stored(field.getChildren().getFirst(), path + "[]"), list.getListSize());
            default -> leaf(field, path);
        };
        return options.nulls() && field.isNullable() ? type.nullable() : type;
    }

    private LogicalType leaf(Field field, String path) {
        if (field.getType() instanceof ArrowType.Decimal decimal && decimal.getScale() == 0) {
            // Whole decimals are plain integers where they can be, as that is how Spark holds a uint64.
            if (decimal.getPrecision() <= INT64_SAFE_DIGITS || decimal.getPrecision() == UINT64_DIGITS) {
                return LogicalType.of(decimal.getPrecision() == UINT64_DIGITS ? Datatype.UINT64 : Datatype.INT64);
            }
        }
        LogicalType meaning = Meanings.of(field);
        return meaning != null ? meaning : LogicalType.of(plain(field.getType(), path));
    }

    private Datatype plain(ArrowType type, String path) {
        return switch (type) {
            case ArrowType.Int integer -> IntegerType.of(integer.getBitWidth() / Byte.SIZE, integer.getIsSigned());
            case ArrowType.FloatingPoint real -> Types.ofFloat(real);
            case ArrowType.Bool _ -> Datatype.BOOL;
            case ArrowType.Utf8 _, ArrowType.LargeUtf8 _, ArrowType.Utf8View _ -> text(path);
            case ArrowType.Binary _, ArrowType.LargeBinary _, ArrowType.BinaryView _ ->
                Datatype.sequence(Datatype.UINT8);
            case ArrowType.FixedSizeBinary bytes -> new OpaqueType(bytes.getByteWidth(), "");
            default ->
                throw new IllegalArgumentException("The column " + path + " holds " + type
                        + ", which HDF5 has no type for; cast it to a number or to text");
        };
    }

    private Datatype text(String path) {
        textColumns.add(path);
        Integer bytes = options.fixedText().get(path);
        return bytes == null ? Datatype.STRING : Datatype.utf8(bytes);
    }

    private static LogicalType array(LogicalType element, int length) {
        if (Types.isArray(element)) {
            long[] inner = ((ArrayType) element.stored()).shape().toArray();
            return LogicalType.array(
                    element.element(),
                    LongStream.concat(LongStream.of(length), LongStream.of(inner))
                            .toArray());
        }
        return LogicalType.array(element, length);
    }
}
