package dev.h5slab.internal.query;

import dev.h5slab.type.LogicalType;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;

/**
 * A condition that has met a dataset's type. Every "not" is carried down to the comparisons, each of which then drops
 * the rows without a value. That is SQL's logic of three values, with one bit for a row.
 */
public final class RowFilter {
    private final LogicalType type;
    private final List<ColumnPath> fixedColumns = new ArrayList<>();
    private final Function<RowBatch, BitSet> test;
    private boolean readsStrings;

    /** Checks that each column exists, and can be compared with its values. */
    public RowFilter(Expression expression, LogicalType type) {
        this.type = type;
        this.test = compile(expression, false);
    }

    BitSet matches(RowBatch batch) {
        return test.apply(batch);
    }

    /** Returns the values that a batch must hold as a view. */
    List<ColumnPath> fixedColumns() {
        return fixedColumns;
    }

    /** Tells whether a batch reads text of variable length too. */
    boolean readsStrings() {
        return readsStrings;
    }

    private Function<RowBatch, BitSet> compile(Expression expression, boolean negated) {
        if (expression instanceof Expression.Not not) {
            return compile(not.operand(), !negated);
        } else if (expression instanceof Expression.Junction junction) {
            return junction(
                    junction.all() != negated,
                    junction.operands().stream()
                            .map(each -> compile(each, negated))
                            .toList());
        } else if (expression instanceof Expression.Comparison comparison) {
            BoundColumn column = read(comparison.column());
            return known(comparison(column, comparison.operator(), comparison.values()), negated, List.of(column));
        } else if (expression instanceof Expression.ColumnComparison pair) {
            BoundColumn one = read(pair.column());
            BoundColumn other = read(pair.other());
            Function<RowBatch, BitSet> compared = one.isText() && other.isText()
                    ? batch -> batch.text(one).matching(pair.operator(), batch.text(other))
                    : new NumberColumn(one, other).against(pair.operator(), new NumberColumn(other, one));
            return known(compared, negated, List.of(one, other));
        } else if (expression instanceof Expression.IsNaN isNaN) {
            BoundColumn column = read(isNaN.column());
            var numbers = new NumberColumn(column, Double.NaN);
            if (!numbers.isNumeric()) {
                throw column.cannotCompare(Double.NaN);
            }
            KeyRanges ranges = numbers.numbers();
            return known(batch -> ranges.matching(numbers.keys(batch), batch.size()), !negated, List.of(column));
        }
        BoundColumn column = BoundColumn.of(((Expression.IsNull) expression).column(), type);
        fixedColumns.addAll(column.flags());
        if (column.isForeign()) {
            fixedColumns.add(column.path());
        }
        return known(batch -> batch.present(column), !negated, List.of());
    }

    private BoundColumn read(ColumnPath name) {
        BoundColumn column = BoundColumn.of(name, type);
        fixedColumns.addAll(column.flags());
        if (column.type().stored().isViewable()) {
            fixedColumns.add(column.path());
        } else {
            readsStrings = true;
        }
        return column;
    }

    private static Function<RowBatch, BitSet> comparison(
            BoundColumn column, Expression.Operator operator, List<?> values) {
        if (column.isText()) {
            byte[][] texts = TextColumn.sorted(column, values);
            return batch -> batch.text(column).matching(operator, texts);
        }
        var numbers = new NumberColumn(column, values.isEmpty() ? values : values.getFirst());
        KeyRanges ranges = numbers.ranges(operator, values);
        return batch -> ranges.matching(numbers.keys(batch), batch.size());
    }

    private static Function<RowBatch, BitSet> known(
            Function<RowBatch, BitSet> test, boolean negated, List<BoundColumn> columns) {
        return batch -> {
            BitSet matches = test.apply(batch);
            if (negated) {
                matches.flip(0, batch.size());
            }
            columns.forEach(column -> matches.and(batch.present(column)));
            return matches;
        };
    }

    private static Function<RowBatch, BitSet> junction(boolean all, List<Function<RowBatch, BitSet>> tests) {
        return batch -> {
            BitSet matches = tests.getFirst().apply(batch);
            for (Function<RowBatch, BitSet> test : tests.subList(1, tests.size())) {
                if (all && !matches.isEmpty()) {
                    matches.and(test.apply(batch));
                } else if (!all && matches.nextClearBit(0) < batch.size()) {
                    matches.or(test.apply(batch));
                }
            }
            return matches;
        };
    }
}
