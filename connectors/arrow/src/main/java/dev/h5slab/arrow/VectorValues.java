package dev.h5slab.arrow;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.h5slab.type.ArrayType;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.type.OpaqueType;
import dev.h5slab.type.RawType;
import dev.h5slab.type.SequenceType;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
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

/** Takes Java values, as the core API writes them, out of Arrow vectors. */
final class VectorValues {
    private final Map<String, Object> substitutes;
    private int row;

    VectorValues(Map<String, Object> substitutes) {
        this.substitutes = substitutes;
    }

    /** Returns the elements of so many rows of a column, flat and in row-major order. */
    List<Object> of(Column column, FieldVector vector, int rows) {
        Datatype cell = column.cell();
        boolean frames = column.hasFrames();
        var values = new ArrayList<Object>();
        for (row = 0; row < rows; row++) {
            if (frames) {
                addElements(vector, row, (ArrayType) cell, column.name(), values);
            } else {
                values.add(value(vector, row, cell, column.name()));
            }
        }
        return values;
    }

    private Object value(FieldVector vector, int index, Datatype type, String path) {
        if (type instanceof ArrayType array) {
            var elements = new ArrayList<Object>();
            addElements(vector, index, array, path, elements);
            return elements;
        }
        if (vector.isNull(index)) {
            return substitute(path);
        }
        return switch (vector) {
            case UInt8Vector unsigned -> unsigned.getObjectNoOverflow(index);
            case BaseIntVector integers -> integers.getValueAsLong(index);
            case FloatingPointVector floats -> floats.getValueAsDouble(index);
            case DecimalVector _, Decimal256Vector _ -> ((BigDecimal) vector.getObject(index)).toBigIntegerExact();
            case VariableWidthFieldVector bytes
            when !(type instanceof SequenceType || type instanceof OpaqueType || type instanceof RawType) ->
                text(bytes.get(index), type, path);
            case VariableWidthFieldVector bytes when type instanceof SequenceType -> unsigned(bytes.get(index));
            case StructVector struct -> members(struct, index, Types.struct(type), path);
            case BaseListVector _, LargeListVector _ -> items(vector, index, ((SequenceType) type).element(), path);
            default -> vector.getObject(index);
        };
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

    private Map<String, Object> members(StructVector struct, int index, CompoundType type, String path) {
        var members = new HashMap<String, Object>();
        for (CompoundType.Member member : type.members()) {
            String name = member.name();
            members.put(name, value(struct.getChild(name), index, member.type(), path + "." + name));
        }
        return members;
    }

    private List<Object> items(FieldVector list, int index, Datatype type, String path) {
        FieldVector child = list.getChildrenFromFields().getFirst();
        String itemPath = path + "[]";
        return indexes(list, index)
                .mapToObj(i -> value(child, i, type, itemPath))
                .toList();
    }

    private void addElements(FieldVector list, int index, ArrayType type, String path, List<Object> out) {
        if (list.isNull(index)) {
            if (!(substitute(path) instanceof List<?> elements)
                    || elements.size() != type.shape().elementCount()) {
                throw new IllegalArgumentException("The substitute for " + path + " must be a flat list of "
                        + type.shape().elementCount() + " values");
            }
            out.addAll(elements);
            return;
        }
        long length = indexes(list, index).count();
        if (length != type.shape().length(0)) {
            throw new IllegalArgumentException(
                    where(path) + " holds a list of " + length + " values, but the table stores " + type);
        }
        if (type.shape().rank() == 1) {
            out.addAll(items(list, index, type.element(), path));
        } else {
            FieldVector child = list.getChildrenFromFields().getFirst();
            var inner = (ArrayType) Types.inner(type);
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
            throw new IllegalArgumentException(where(path) + " is null, and HDF5 has no nulls; substitute a value");
        }
        return substitute;
    }

    private String where(String path) {
        return "The column \"" + path + "\" in row " + row + " of the batch";
    }
}
