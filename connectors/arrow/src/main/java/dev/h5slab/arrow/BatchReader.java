package dev.h5slab.arrow;

import dev.h5slab.Contents;
import dev.h5slab.type.Datatype;
import dev.h5slab.view.View;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.ArrowReader;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.Schema;

/** Reads a range of rows, one batch at a time. */
final class BatchReader extends ArrowReader {
    private final List<Column> columns;
    private final Schema schema;
    private final long end;
    private final int batchRows;
    private long next;
    private long bytesRead;

    BatchReader(List<Column> columns, Schema schema, long start, long end, int batchRows, BufferAllocator allocator) {
        super(allocator);
        this.columns = columns;
        this.schema = schema;
        this.next = start;
        this.end = end;
        this.batchRows = batchRows;
    }

    @Override
    public boolean loadNextBatch() throws IOException {
        prepareLoadNextBatch();
        if (next >= end) {
            return false;
        }
        // A range that starts within a batch gets a short first one, so that the rest stay on chunk boundaries.
        int rows = (int) Math.min(end - next, batchRows - next % batchRows);
        List<ColumnBuffers> buffers =
                columns.stream().map(_ -> new ColumnBuffers(allocator)).toList();
        try (Arena scratch = Arena.ofConfined()) {
            fill(buffers, rows, scratch);
            ArrowRecordBatch batch = ColumnBuffers.batch(rows, buffers);
            bytesRead += batch.computeBodyLength();
            loadRecordBatch(batch);
        } finally {
            buffers.forEach(ColumnBuffers::close);
        }
        next += rows;
        return true;
    }

    private void fill(List<ColumnBuffers> buffers, int rows, Arena scratch) {
        var views = new LinkedHashMap<Column, View>();
        var values = new LinkedHashMap<Column, Consumer<List<?>>>();
        var afterReading = new ArrayList<Runnable>();
        for (int i = 0; i < columns.size(); i++) {
            Column column = columns.get(i);
            ColumnBuffers out = buffers.get(i);
            Datatype cell = column.cell();
            Field leaf = out.lists(schema.getFields().get(i), cell, rows);
            Datatype inBuffer = Types.ofBuffer(leaf.getType(), Types.leaf(cell));
            if (inBuffer != null && !(leaf.getType() instanceof ArrowType.Decimal)) {
                long count = rows * (cell.size() / Types.leaf(cell).size());
                out.node(count);
                // A dataset without a fill value leaves unwritten elements alone, and old memory must not show there.
                MemorySegment data = out.buffer(count * inBuffer.size()).fill((byte) 0);
                views.put(column, View.of(data, Types.withLeaf(column.element(), inBuffer), column.shape(rows)));
            } else if (cell.isViewable()) {
                View staged = View.allocate(column.element().toNative(), column.shape(rows), scratch);
                views.put(column, staged);
                afterReading.add(() -> new ViewDecoder(out, scratch).add(leaf, staged.expandArrays()));
            } else {
                values.put(column, read -> new ValueDecoder(out, scratch).add(leaf, column.element(), read));
            }
        }
        readViews(views, rows);
        afterReading.forEach(Runnable::run);
        readValues(values, rows);
    }

    private void readViews(Map<Column, View> views, int rows) {
        if (!views.isEmpty() && columns.getFirst().member()) {
            Column any = columns.getFirst();
            any.dataset().readColumns(any.select(next, rows), Column.byName(views));
        } else {
            views.forEach((column, view) -> column.dataset().read(column.select(next, rows), view));
        }
    }

    private void readValues(Map<Column, Consumer<List<?>>> decoders, int rows) {
        if (!decoders.isEmpty() && columns.getFirst().member()) {
            List<?> read = part(columns.getFirst(), rows).readValues(Column.members(decoders.keySet()));
            decoders.forEach((column, decoder) -> decoder.accept(ValueDecoder.members(read, column.name())));
        } else {
            decoders.forEach(
                    (column, decoder) -> decoder.accept(part(column, rows).readValues()));
        }
    }

    private Contents part(Column column, int rows) {
        return column.dataset().select(column.select(next, rows));
    }

    @Override
    public long bytesRead() {
        return bytesRead;
    }

    @Override
    protected Schema readSchema() {
        return schema;
    }

    /** The file belongs to the caller, so this only ends the reading. */
    @Override
    protected void closeReadSource() {
        next = end;
    }
}
