package dev.h5slab.arrow;

import dev.h5slab.Dataset;
import dev.h5slab.Node;
import dev.h5slab.space.Slice;
import dev.h5slab.table.Condition;
import java.util.BitSet;
import java.util.List;

/** A condition on one of a table's datasets. */
record RowCondition(Dataset dataset, Condition condition) {
    RowCondition {
        condition.select(dataset, Slice.range(0, 0));
    }

    static RowCondition onRows(Node table, Condition condition) {
        if (!(table instanceof Dataset dataset)) {
            throw new IllegalArgumentException(
                    table.path() + " has a dataset for each column, so name the column that the condition tests");
        }
        return new RowCondition(dataset, condition);
    }

    static RowCondition onColumn(Node table, String name, Condition condition) {
        Column column = Columns.of(table, List.of(name)).getFirst();
        if (column.member() || !column.isWhole()) {
            throw new IllegalArgumentException(
                    "The column " + name + " of " + table.path() + " is not a dataset of its own, to be tested alone");
        }
        return new RowCondition(column.dataset(), condition);
    }

    /** Returns those of a range of rows that match all the conditions. */
    static BatchRows match(List<RowCondition> conditions, long start, int span) {
        BatchRows rows = BatchRows.all(start, span);
        for (RowCondition each : conditions) {
            if (rows.count() > 0) {
                rows = each.narrow(rows);
            }
        }
        return rows;
    }

    private BatchRows narrow(BatchRows rows) {
        var matches = new BitSet(rows.span());
        condition
                .select(dataset, Slice.range(rows.start(), rows.start() + rows.span()))
                .within(dataset.shape())
                .forEachRun((origin, length) -> {
                    int from = (int) (origin[0] - rows.start());
                    matches.set(from, from + (int) length);
                });
        if (rows.kept() != null) {
            matches.and(rows.kept());
        }
        return BatchRows.of(rows.start(), matches);
    }
}
