package dev.h5slab.arrow;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.util.Objects.requireNonNull;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.space.Shape;
import dev.h5slab.type.ArrayType;
import dev.h5slab.type.ComplexType;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.type.FixedStringType;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.IntegerType;
import dev.h5slab.type.LogicalType;
import dev.h5slab.type.SequenceType;
import dev.h5slab.type.VariableStringType;
import dev.h5slab.view.View;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;

/** Turns Java values, as variable-length data is read, into the buffers of an Arrow vector. */
final class ValueDecoder {
    private final ColumnBuffers out;
    private final ViewDecoder views;
    private final SegmentAllocator scratch;

    ValueDecoder(ColumnBuffers out, SegmentAllocator scratch) {
        this.out = out;
        this.scratch = scratch;
        this.views = new ViewDecoder(out, scratch);
    }

    /** Adds the vector of these values, with the lists for a type that is an array. */
    void addAll(Field field, LogicalType type, List<?> values) {
        add(out.lists(field, type, values.size()), type, values);
    }

    /** Adds the vector of these values. The lists for a type that is an array have been added already. */
    void add(Field field, LogicalType stored, List<?> values) {
        LogicalType type = Meanings.seenAs(field, stored);
        if (type.kind() == LogicalType.Kind.NULLABLE) {
            List<?> flags = members(values, Meanings.PRESENT);
            out.present(
                    field,
                    flags.size(),
                    i -> !Boolean.FALSE.equals(flags.get(i)) && !Long.valueOf(0).equals(flags.get(i)));
            addAll(field, type.element(), members(values, Meanings.VALUE));
            return;
        } else if (Meanings.isValue(type)) {
            addValues(field, type, values);
            return;
        }
        switch (type.stored()) {
            case ArrayType _ -> add(field, type.element(), flatten(values));
            case SequenceType _ -> addSequences(field, type.element(), values);
            case CompoundType _, ComplexType _ -> {
                out.node(values.size());
                LogicalType struct = Types.struct(type);
                for (Field child : field.getChildren()) {
                    addAll(child, struct.member(child.getName()), members(values, child.getName()));
                }
            }
            case FixedStringType _, VariableStringType _ ->
                out.binary(values.size(), i -> Types.utf8((String) values.get(i)));
            default -> views.add(field, type, view(type.stored(), values));
        }
    }

    /** Puts times, decimals or UUIDs back into memory, so that they convert as in a fixed-size column. */
    private void addValues(Field field, LogicalType type, List<?> values) {
        View view = View.allocate(type.stored(), Shape.of(values.size()), scratch);
        for (int i = 0; i < values.size(); i++) {
            type.set(view.segment(), i * type.stored().size(), type.decode(values.get(i)));
        }
        views.add(field, type, view.expandArrays());
    }

    /** Returns one member of each compound value. */
    static List<?> members(List<?> compounds, String name) {
        return compounds.stream().map(value -> ((Map<?, ?>) value).get(name)).toList();
    }

    private void addSequences(Field field, LogicalType item, List<?> sequences) {
        out.node(sequences.size());
        int total = out.offsets(sequences.size(), i -> ((List<?>) sequences.get(i)).size());
        List<?> items = flatten(sequences);
        if (field.getType() instanceof ArrowType.Binary) {
            MemorySegment data = out.buffer(total);
            for (int i = 0; i < total; i++) {
                data.set(JAVA_BYTE, i, ((Number) items.get(i)).byteValue());
            }
        } else {
            addAll(field.getChildren().getFirst(), item, items);
        }
    }

    private static List<?> flatten(List<?> lists) {
        var items = new ArrayList<Object>();
        lists.forEach(list -> items.addAll((List<?>) list));
        return items;
    }

    /** Puts numbers, enums or opaque bytes back into memory, so that they convert as in a fixed-size column. */
    private static View view(Datatype type, List<?> values) {
        if (type instanceof FloatType) {
            return View.of(values.stream()
                    .mapToDouble(value -> ((Number) value).doubleValue())
                    .toArray());
        }
        IntegerType integer = Types.integer(type);
        if (integer == null) {
            var bytes = ByteBuffer.allocate(Math.toIntExact(values.size() * type.size()));
            values.forEach(value -> bytes.put((byte[]) value));
            return View.of(MemorySegment.ofArray(bytes.array()), type, Shape.of(values.size()));
        }
        IntegerType wide = integer.signed() ? Datatype.INT64 : Datatype.UINT64;
        long[] bits =
                values.stream().mapToLong(value -> bits(type, wide, value)).toArray();
        return View.of(bits).as(type instanceof EnumType named ? new EnumType(wide, named.members()) : wide);
    }

    private static long bits(Datatype type, IntegerType wide, Object value) {
        return switch (value) {
            case Boolean truth -> truth ? 1 : 0;
            case String name -> requireNonNull(((EnumType) type).members().get(name));
            case BigInteger big
            when big.bitLength() > Long.SIZE - (wide.signed() ? 1 : 0) ->
                throw new Hdf5Exception(Hdf5Exception.Kind.CONVERSION, big + " does not fit " + wide);
            default -> ((Number) value).longValue();
        };
    }
}
