package dev.h5slab.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.h5slab.type.ArrayType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.type.LogicalType;
import dev.h5slab.type.OpaqueType;
import dev.h5slab.type.RawType;
import dev.h5slab.type.SequenceType;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.UUID;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.apache.arrow.vector.BaseIntVector;
import org.apache.arrow.vector.Decimal256Vector;
import org.apache.arrow.vector.DecimalVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.FloatingPointVector;
import org.apache.arrow.vector.UInt8Vector;
import org.apache.arrow.vector.VariableWidthFieldVector;
import org.apache.arrow.vector.complex.BaseListVector;
import org.apache.arrow.vector.complex.LargeListVector;
import org.apache.arrow.vector.complex.StructVector;
import org.jspecify.annotations.Nullable;

/** Takes Java values, as the core API writes them, out of Arrow vectors. */
final class VectorValues {
    /** {@link UUID#fromString} alone would also take groups that are too short or too long. */
    private static final Pattern UUID_TEXT = Pattern.compile("\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}");

    private final Map<String, Object> substitutes;
    private int row;

    VectorValues(Map<String, Object> substitutes) {
        this.substitutes = substitutes;
    }

    /** Returns the elements of so many rows of a column, flat and in row-major order. */
    List<Object> of(Column column, FieldVector vector, int rows) {
        LogicalType cell = column.cell();
        boolean frames = column.hasFrames();
        var values = new ArrayList<Object>();
        for (row = 0; row < rows; row++) {
            if (frames) {
                addElements(vector, row, cell, column.name(), values);
            } else {
                values.add(value(vector, row, cell, column.name()));
            }
        }
        return values;
    }

    private Object value(FieldVector vector, int index, LogicalType stored, String path) {
        LogicalType logical = Meanings.seenAs(vector.getField(), stored);
        if (vector.isNull(index) && Meanings.isNullable(logical) && !substitutes.containsKey(path)) {
            return Objects.requireNonNull(logical.encode(null));
        } else if (logical.kind() == LogicalType.Kind.NULLABLE) {
            return Map.of(Meanings.VALUE, value(vector, index, logical.element(), path), Meanings.PRESENT, 1L);
        } else if (Types.isArray(logical)) {
            var elements = new ArrayList<Object>();
            addElements(vector, index, logical, path, elements);
            return elements;
        } else if (vector.isNull(index)) {
            return Objects.requireNonNull(logical.encode(substitute(path)));
        } else if (Meanings.isValue(logical)) {
            return Objects.requireNonNull(logical.encode(meaning(vector, index, logical, path)));
        }
        Datatype type = logical.stored();
        return switch (vector) {
            case UInt8Vector unsigned -> unsigned.getObjectNoOverflow(index);
            case BaseIntVector integers -> integers.getValueAsLong(index);
            case FloatingPointVector floats -> floats.getValueAsDouble(index);
            case DecimalVector _, Decimal256Vector _ -> ((BigDecimal) vector.getObject(index)).toBigIntegerExact();
            case VariableWidthFieldVector bytes
            when !(type instanceof SequenceType || type instanceof OpaqueType || type instanceof RawType) ->
                text(bytes.get(index), type, path);
            case VariableWidthFieldVector bytes when type instanceof SequenceType -> unsigned(bytes.get(index));
            case StructVector struct -> members(struct, index, Types.struct(logical), path);
            case BaseListVector _, LargeListVector _ -> items(vector, index, logical.element(), path);
            default -> vector.getObject(index);
        };
    }

    /** Returns a time, a decimal or a UUID. */
    private @Nullable Object meaning(FieldVector vector, int index, LogicalType type, String path) {
        LogicalType inBuffer = Meanings.ofBuffer(vector.getField(), type);
        if (inBuffer != null) {
            return inBuffer.get(
                    ColumnBuffers.segment(vector.getDataBuffer()),
                    index * inBuffer.stored().size());
        } else if (vector instanceof VariableWidthFieldVector bytes) {
            String text = new String(bytes.get(index), UTF_8);
            if (!UUID_TEXT.matcher(text).matches()) {
                throw new IllegalArgumentException(where(path) + " holds \"" + text + "\", which is no UUID");
            }
            return UUID.fromString(text);
        }
        Object value = vector.getObject(index);
        return value instanceof byte[] bytes ? type.get(MemorySegment.ofArray(bytes), 0) : value;
    }

    private Object text(byte[] bytes, Datatype type, String path) {
        String text;
        try {
            text = UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException malformed) {
            throw new IllegalArgumentException(where(path) + " holds text that is not UTF-8", malformed);
        }
        // A nameless value of an enum is read as its digits, and so must write back.
        boolean nameless =
                type instanceof EnumType named && !named.members().containsKey(text) && text.matches("-?\\d+");
        return nameless ? new BigInteger(text) : text;
    }

    private static List<Integer> unsigned(byte[] bytes) {
        return IntStream.range(0, bytes.length)
                .mapToObj(i -> Byte.toUnsignedInt(bytes[i]))
                .toList();
    }

    private Map<String, Object> members(StructVector struct, int index, LogicalType type, String path) {
        var members = new HashMap<String, Object>();
        for (String name : type.names()) {
            members.put(name, value(struct.getChild(name), index, type.member(name), path + "." + name));
        }
        return members;
    }

    private List<Object> items(FieldVector list, int index, LogicalType type, String path) {
        FieldVector child = list.getChildrenFromFields().getFirst();
        String itemPath = path + "[]";
        return indexes(list, index)
                .mapToObj(i -> value(child, i, type, itemPath))
                .toList();
    }

    private void addElements(FieldVector list, int index, LogicalType array, String path, List<Object> out) {
        var type = (ArrayType) array.stored();
        if (list.isNull(index)) {
            if (!(substitute(path) instanceof List<?> elements)
                    || elements.size() != type.shape().elementCount()) {
                throw new IllegalArgumentException("The substitute for " + path + " must be a flat list of "
                        + type.shape().elementCount() + " values");
            }
            elements.forEach(
                    element -> out.add(Objects.requireNonNull(array.element().encode(element))));
            return;
        }
        long length = indexes(list, index).count();
        if (length != type.shape().length(0)) {
            throw new IllegalArgumentException(
                    where(path) + " holds a list of " + length + " values, but the table stores " + type);
        }
        if (type.shape().rank() == 1) {
            out.addAll(items(list, index, array.element(), path));
        } else {
            FieldVector child = list.getChildrenFromFields().getFirst();
            LogicalType inner = Types.inner(array);
            indexes(list, index).forEach(i -> addElements(child, i, inner, path + "[]", out));
        }
    }

    private static IntStream indexes(FieldVector list, int index) {
        if (list instanceof LargeListVector large) {
            return IntStream.range(
                    Math.toIntExact(large.getElementStartIndex(index)),
                    Math.toIntExact(large.getElementEndIndex(index)));
        }
        var small = (BaseListVector) list;
        return IntStream.range(small.getElementStartIndex(index), small.getElementEndIndex(index));
    }

    private Object substitute(String path) {
        Object substitute = substitutes.get(path);
        if (substitute == null) {
            throw new IllegalArgumentException(
                    where(path)
                            + " is null, but is stored with no room for one. Substitute a value, or create the table withNulls");
        }
        return substitute;
    }

    private String where(String path) {
        return "The column \"" + path + "\" in row " + row + " of the batch";
    }
}
