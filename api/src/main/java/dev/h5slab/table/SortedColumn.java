package dev.h5slab.table;

import static java.util.Objects.requireNonNull;

import dev.h5slab.Dataset;
import dev.h5slab.internal.memory.Utf8;
import dev.h5slab.space.Slice;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.FixedStringType;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.IntegerType;
import dev.h5slab.type.VariableStringType;
import java.math.BigDecimal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.function.Predicate;

/** Binary search in one ascending member of a table's first {@code size} rows. */
record SortedColumn<K>(Dataset dataset, long size, CompoundType member, Class<K> kind, Comparator<K> order) {
    static SortedColumn<Number> ofNumbers(Dataset dataset, CompoundType stored, String name) {
        Datatype type = stored.member(name).type();
        if (!(type instanceof IntegerType || type instanceof FloatType)) {
            throw new IllegalArgumentException("Cannot search for a number in " + name + ", which holds " + type);
        }
        return new SortedColumn<>(
                dataset, dataset.shape().length(0), stored.select(name), Number.class, SortedColumn::compare);
    }

    static SortedColumn<String> ofText(Dataset dataset, CompoundType stored, String name) {
        Datatype type = stored.member(name).type();
        if (!(type instanceof FixedStringType || type instanceof VariableStringType)) {
            throw new IllegalArgumentException("Cannot search for text in " + name + ", which holds " + type);
        }
        Comparator<String> byBytes = Comparator.comparing(Utf8::encode, Arrays::compareUnsigned);
        return new SortedColumn<>(dataset, dataset.shape().length(0), stored.select(name), String.class, byBytes);
    }

    /** Compares exactly, since a double cannot tell timestamps in nanoseconds apart. NaN is last, as in NumPy. */
    private static int compare(Number one, Number other) {
        return Double.isFinite(one.doubleValue()) && Double.isFinite(other.doubleValue())
                ? exact(one).compareTo(exact(other))
                : Double.compare(one.doubleValue(), other.doubleValue());
    }

    private static BigDecimal exact(Number number) {
        return number instanceof Double || number instanceof Float
                ? new BigDecimal(number.doubleValue())
                : new BigDecimal(number.toString());
    }

    Slice equalTo(K key) {
        requireNonNull(key, "key");
        long start = firstRow(0, value -> order.compare(value, key) >= 0);
        return Slice.range(start, firstRow(start, value -> order.compare(value, key) > 0));
    }

    Slice between(K from, K to) {
        if (order.compare(from, to) > 0) {
            throw new IllegalArgumentException("The range from " + from + " to " + to + " runs backwards");
        }
        long start = firstRow(0, value -> order.compare(value, from) >= 0);
        return Slice.range(start, firstRow(start, value -> order.compare(value, to) >= 0));
    }

    private long firstRow(long from, Predicate<K> reached) {
        long low = from;
        long high = size;
        while (low < high) {
            long middle = (low + high) >>> 1;
            if (reached.test(valueAt(middle))) {
                high = middle;
            } else {
                low = middle + 1;
            }
        }
        return low;
    }

    private K valueAt(long row) {
        Object members = dataset.select(Slice.at(row)).readValues(member).getFirst();
        return kind.cast(
                ((Map<?, ?>) requireNonNull(members)).values().iterator().next());
    }
}
