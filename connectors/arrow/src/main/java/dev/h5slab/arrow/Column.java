package dev.h5slab.arrow;

import dev.h5slab.Dataset;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.LogicalType;
import dev.h5slab.view.View;
import java.util.Arrays;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A member of a compound dataset, or a whole dataset, with one row for each index of the dataset's first axis.
 *
 * @param type that of the member, or of the dataset
 * @param member whether the name is that of a member
 * @param mask a dataset that is true in the rows that have no value
 * @param categories the values that the dataset's numbers stand for
 */
record Column(
        String name,
        Dataset dataset,
        LogicalType type,
        boolean member,
        @Nullable Dataset mask,
        @Nullable Categories categories) {
    /** The values of a categorical column, by their codes. The code -1 stands for none. */
    record Categories(Dataset values, boolean ordered) {}

    static Column of(String name, Dataset dataset) {
        return new Column(name, dataset, dataset.logicalType(), false, null, null);
    }

    /** Hashes the name alone, which is unique in a table and far cheaper than the type. */
    @Override
    public int hashCode() {
        return name.hashCode();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Column column && name.equals(column.name);
    }

    /** Tells whether the dataset alone gives the column's values. */
    boolean isWhole() {
        return mask == null && categories == null;
    }

    Datatype element() {
        return type.stored();
    }

    long rowCount() {
        Shape shape = dataset.shape();
        return shape.rank() == 0 ? shape.elementCount() : shape.length(0);
    }

    /** Tells whether the dataset has further axes, so that a row holds many elements. */
    boolean hasFrames() {
        return dataset.shape().rank() > 1;
    }

    /** Returns the type of one row of the dataset, in which its further axes are an array. */
    LogicalType cell() {
        if (!hasFrames()) {
            return type;
        }
        long[] lengths = dataset.shape().toArray();
        return LogicalType.array(type, Arrays.copyOfRange(lengths, 1, lengths.length));
    }

    /** Returns the type of one row's value, once its mask or its categories have been applied. */
    LogicalType value() {
        if (categories != null) {
            return categories.values().logicalType().nullable();
        }
        return mask == null ? cell() : cell().nullable();
    }

    /** Returns the shape of so many rows. */
    Shape shape(long rows) {
        Shape shape = dataset.shape();
        return shape.rank() == 0 ? shape : shape.withLength(0, rows);
    }

    Selection select(long start, long rows) {
        return dataset.shape().rank() == 0 ? Selection.all() : Selection.of(Slice.range(start, start + rows));
    }

    /** Returns the compound of just these members, which belong to one dataset. */
    static CompoundType members(Collection<Column> columns) {
        var type = (CompoundType) columns.iterator().next().dataset().type();
        return type.select(columns.stream().map(Column::name).toArray(String[]::new));
    }

    /** Returns the views by their columns' names. */
    static Map<String, View> byName(Map<Column, View> views) {
        var named = new LinkedHashMap<String, View>();
        views.forEach((column, view) -> named.put(column.name(), view));
        return named;
    }
}
