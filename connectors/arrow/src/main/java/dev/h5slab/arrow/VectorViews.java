package dev.h5slab.arrow;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;

import dev.h5slab.type.Datatype;
import dev.h5slab.view.View;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import org.apache.arrow.vector.BitVector;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.complex.FixedSizeListVector;
import org.jspecify.annotations.Nullable;

/** Shows Arrow vectors as views, where that spares turning each element into an object. */
final class VectorViews {
    private VectorViews() {}

    /** Returns null unless the vector holds numbers, opaque bytes or booleans, or fixed lists of them, and no null. */
    static @Nullable View of(Column column, FieldVector vector, int rows, SegmentAllocator scratch) {
        FieldVector leaf = vector;
        while (leaf instanceof FixedSizeListVector list && list.getNullCount() == 0) {
            leaf = list.getDataVector();
        }
        Datatype cell = column.cell();
        if (!cell.isViewable() || leaf.getNullCount() > 0) {
            return null;
        }
        long count = rows * (cell.size() / Types.leaf(cell).size());
        if (leaf instanceof BitVector bits) {
            MemorySegment bytes = scratch.allocate(count);
            for (int i = 0; i < count; i++) {
                bytes.set(JAVA_BYTE, i, (byte) bits.get(i));
            }
            return View.of(bytes, Types.withLeaf(column.element(), Datatype.BOOL), column.shape(rows));
        }
        Datatype inBuffer = Types.ofBuffer(leaf.getField().getType(), Types.leaf(cell));
        if (inBuffer == null || leaf.getValueCount() < count) {
            return null;
        }
        MemorySegment data = ColumnBuffers.segment(leaf.getDataBuffer());
        return View.of(data, Types.withLeaf(column.element(), inBuffer), column.shape(rows));
    }
}
