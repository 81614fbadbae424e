package dev.h5slab.arrow;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.h5slab.space.Shape;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.FixedStringType;
import dev.h5slab.type.LogicalType;
import dev.h5slab.view.View;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.jspecify.annotations.Nullable;

/** Shows Arrow vectors as views, where that spares turning each element into an object. */
final class VectorViews {
    private VectorViews() {}

    /**
     * Returns null unless the vector holds values of a fixed size, or fixed lists of them, and no null but where the
     * column itself has room for one.
     */
    static @Nullable View of(Column column, FieldVector vector, int rows, SegmentAllocator scratch) {
        LogicalType cell = column.cell();
        if (!cell.stored().isViewable()) {
            return null;
        } else if (cell.kind() == LogicalType.Kind.NULLABLE) {
            return flagged(cell.element(), vector, rows, scratch);
        }
        FieldVector leaf = vector;
        while (leaf instanceof FixedSizeListVector list && list.getNullCount() == 0) {
            leaf = list.getDataVector();
        }
        LogicalType item = Types.leaf(cell);
        long count = rows * (cell.stored().size() / item.stored().size());
        View flat = leaf.getNullCount() > 0 || leaf.getValueCount() < count || item.kind() == LogicalType.Kind.UUID
                ? null
                : flat(item, leaf, (int) count, scratch);
        return flat == null
                ? null
                : View.of(flat.segment(), Types.withLeaf(column.element(), flat.type()), column.shape(rows));
    }

    private static @Nullable View flagged(LogicalType type, FieldVector vector, int rows, SegmentAllocator scratch) {
        View values = flat(type, vector, rows, scratch);
        if (values == null) {
            return null;
        }
        long size = values.type().size();
        View flagged = View.allocate(LogicalType.of(values.type()).nullable().stored(), values.shape(), scratch);
        values.copyTo(flagged.field(Meanings.VALUE));
        MemorySegment bytes = flagged.segment();
        for (int row = 0; row < rows; row++) {
            bytes.set(JAVA_BYTE, row * (size + 1) + size, (byte) (vector.isNull(row) ? 0 : 1));
        }
        return flagged;
    }

    /** Returns the first values of a vector that has no children, with zeros for its nulls. */
    private static @Nullable View flat(LogicalType stored, FieldVector vector, int count, SegmentAllocator scratch) {
        LogicalType type = Meanings.seenAs(vector.getField(), stored);
        if (Meanings.isValue(type)) {
            LogicalType inBuffer = Meanings.ofBuffer(vector.getField(), type);
            if (inBuffer == null) {
                return null;
            }
            View converted = View.allocate(type.stored(), Shape.of(count), scratch);
            data(vector, inBuffer.stored(), count, scratch).copyTo(converted, inBuffer, type);
            return converted;
        } else if (type.kind() != LogicalType.Kind.PLAIN) {
            return null;
        } else if (vector instanceof BitVector bits) {
            View bytes = View.allocate(Datatype.BOOL, Shape.of(count), scratch);
            for (int i = 0; i < count; i++) {
                bytes.segment().set(JAVA_BYTE, i, (byte) (bits.isNull(i) ? 0 : bits.get(i)));
            }
            return bytes;
        } else if (vector instanceof VarCharVector text && type.stored() instanceof FixedStringType fixed) {
            return ascii(text, fixed, count, scratch);
        }
        Datatype inBuffer = Types.ofBuffer(vector.getField().getType(), type.stored());
        return inBuffer == null ? null : data(vector, inBuffer, count, scratch);
    }

    /** Arrow leaves any bytes under a null, which must neither fail a conversion nor reach the file. */
    private static View data(FieldVector vector, Datatype type, int count, SegmentAllocator scratch) {
        long size = type.size();
        MemorySegment data = ColumnBuffers.segment(vector.getDataBuffer()).asSlice(0, count * size);
        if (vector.getNullCount() > 0) {
            data = scratch.allocate(data.byteSize(), Long.BYTES).copyFrom(data);
            for (int i = 0; i < count; i++) {
                if (vector.isNull(i)) {
                    data.asSlice(i * size, size).fill((byte) 0);
                }
            }
        }
        return View.of(data, type, Shape.of(count));
    }

    /** Returns null unless the text is ASCII that fits. Other text takes the way that checks and explains. */
    private static @Nullable View ascii(VarCharVector text, FixedStringType type, int count, SegmentAllocator scratch) {
        if (type.padding() != FixedStringType.Padding.NULL_PADDED) {
            return null;
        }
        View fields = View.allocate(type, Shape.of(count), scratch);
        MemorySegment data = ColumnBuffers.segment(text.getDataBuffer());
        for (int row = 0; row < count; row++) {
            int length = text.isNull(row) ? 0 : text.getValueLength(row);
            if (length > type.size()) {
                return null;
            }
            long from = length == 0 ? 0 : text.getStartOffset(row);
            for (int i = 0; i < length; i++) {
                if (data.get(JAVA_BYTE, from + i) <= 0) {
                    return null;
                }
            }
            MemorySegment.copy(data, from, fields.segment(), row * type.size(), length);
        }
        return fields;
    }
}
