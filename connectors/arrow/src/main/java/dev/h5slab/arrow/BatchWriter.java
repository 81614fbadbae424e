package dev.h5slab.arrow;

import dev.h5slab.Dataset;
import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.space.Selection;
import dev.h5slab.view.View;
import java.lang.foreign.SegmentAllocator;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.arrow.vector.FieldVector;

/** Gathers and checks the columns of one batch, and then appends them all or none. */
final class BatchWriter {
    private final List<Column> columns;
    private final int rows;
    private final Map<Column, View> views = new LinkedHashMap<>();
    private final Map<Column, List<Object>> values = new LinkedHashMap<>();

    BatchWriter(List<Column> columns, int rows) {
        this.columns = columns;
        this.rows = rows;
    }

    void add(Column column, FieldVector vector, Map<String, Object> substitutes, SegmentAllocator scratch) {
        if (column.dataset().shape().rank() == 0) {
            throw new IllegalArgumentException(column.dataset().path() + " has no axis to append along");
        }
        if (!column.isWhole()) {
            throw new IllegalArgumentException(
                    "The column " + column.name() + " is in AnnData's encoding, which cannot be appended to");
        }
        Compatibility.WRITING.check(vector.getField(), column.cell(), column.name());
        if (vector.getValueCount() < rows) {
            throw new IllegalArgumentException("The column " + column.name() + " has " + vector.getValueCount()
                    + " values, but its batch has " + rows + " rows");
        }
        boolean substituted = vector.getNullCount() > 0 && substitutes.containsKey(column.name());
        try {
            View view = substituted ? null : VectorViews.of(column, vector, rows, scratch);
            if (view != null) {
                views.put(column, view);
            } else {
                values.put(column, new VectorValues(substitutes).of(column, vector, rows));
            }
        } catch (Hdf5Exception misfit) {
            throw new Hdf5Exception(
                    misfit.kind(), "The column " + column.name() + ": " + misfit.getMessage(), misfit.frames(), misfit);
        }
    }

    void append() {
        if (rows == 0) {
            return;
        }
        long start = columns.getFirst().rowCount();
        var grown = new ArrayList<Dataset>();
        try {
            for (Dataset dataset :
                    columns.stream().map(Column::dataset).distinct().toList()) {
                dataset.resize(dataset.shape().withLength(0, start + rows));
                grown.add(dataset);
            }
            write(start);
        } catch (RuntimeException failure) {
            try {
                grown.forEach(dataset -> dataset.resize(dataset.shape().withLength(0, start)));
            } catch (RuntimeException second) {
                failure.addSuppressed(second);
            }
            throw failure;
        }
    }

    private void write(long start) {
        Column first = columns.getFirst();
        Selection target = first.select(start, rows);
        if (!first.member()) {
            views.forEach((column, view) -> column.dataset().write(target, view));
            values.forEach((column, elements) -> column.dataset().writeValues(target, elements));
            return;
        }
        if (!views.isEmpty()) {
            first.dataset().writeColumns(target, Column.byName(views));
        }
        if (!values.isEmpty()) {
            List<Map<String, Object>> elements = IntStream.range(
                            0, Math.toIntExact(first.shape(rows).elementCount()))
                    .mapToObj(this::element)
                    .toList();
            first.dataset().writeValues(target, Column.members(values.keySet()), elements);
        }
    }

    private Map<String, Object> element(int index) {
        var members = new HashMap<String, Object>();
        values.forEach((column, elements) -> members.put(column.name(), elements.get(index)));
        return members;
    }
}
