package dev.h5slab.internal.query;

import static java.util.Objects.requireNonNull;

import dev.h5slab.Dataset;
import dev.h5slab.internal.logical.TimeScale;
import dev.h5slab.internal.memory.Utf8;
import dev.h5slab.space.Slice;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.FixedStringType;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.IntegerType;
import dev.h5slab.type.LogicalType;
import dev.h5slab.type.LogicalType.Kind;
import dev.h5slab.type.VariableStringType;
import java.math.BigDecimal;
import java.time.temporal.Temporal;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Predicate;

/**
 * Binary search in one ascending member of a table's rows.
 *
 * @param key turns the member's Java value into a key
 */
public record SortedColumn<K>(
        Dataset dataset, long size, CompoundType member, Function<Object, K> key, Comparator<K> order) {
    private static <K> SortedColumn<K> of(Dataset dataset, String name, Function<Object, K> key, Comparator<K> order) {
        return new SortedColumn<>(
                dataset, dataset.shape().length(0), ((CompoundType) dataset.type()).select(name), key, order);
    }

    public static SortedColumn<Number> ofNumbers(Dataset dataset, String name, LogicalType type) {
        if (type.kind() == Kind.DECIMAL) {
            return of(
                    dataset,
                    name,
                    value -> (Number) requireNonNull(type.decode(value)),
                    Comparator.comparing(SortedColumn::asTyped, SortedColumn::compare));
        } else if (!(type.stored() instanceof IntegerType || type.stored() instanceof FloatType)) {
            throw refusal("a number", name, type);
        }
        return of(dataset, name, Number.class::cast, SortedColumn::compare);
    }

    public static SortedColumn<String> ofText(Dataset dataset, String name, LogicalType type) {
        if (!(type.stored() instanceof FixedStringType || type.stored() instanceof VariableStringType)) {
            throw refusal("text", name, type);
        }
        return of(dataset, name, String.class::cast, Comparator.comparing(Utf8::encode, Arrays::compareUnsigned));
    }

    public static SortedColumn<Temporal> ofTimes(Dataset dataset, String name, LogicalType type) {
        if (type.kind() != Kind.TIMESTAMP && type.kind() != Kind.DATE) {
            throw refusal("a time", name, type);
        }
        Function<Object, Temporal> key = value -> {
            if (type.decode(value) instanceof Temporal time) {
                return time;
            }
            throw new IllegalArgumentException("Cannot search in " + name + ", where a time is missing; use where");
        };
        return of(
                dataset,
                name,
                key,
                Comparator.comparing(time -> TimeScale.instantOf(
                                time, type.zone().orElse(null))
                        .orElseThrow(
                                () -> refusal("the " + time.getClass().getSimpleName() + " " + time, name, type))));
    }

    private static IllegalArgumentException refusal(String wanted, String name, LogicalType type) {
        return new IllegalArgumentException("Cannot search for " + wanted + " in " + name + ", which holds " + type);
    }

    /** Beside a decimal, 0.1 means what was typed. */
    private static Number asTyped(Number number) {
        return Double.isFinite(number.doubleValue()) ? new BigDecimal(number.toString()) : number;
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

    public Slice equalTo(K wanted) {
        requireNonNull(wanted, "key");
        long start = firstRow(0, value -> order.compare(value, wanted) >= 0);
        return Slice.range(start, firstRow(start, value -> order.compare(value, wanted) > 0));
    }

    public Slice between(K from, K to) {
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
        return key.apply(
                ((Map<?, ?>) requireNonNull(members)).values().iterator().next());
    }
}
