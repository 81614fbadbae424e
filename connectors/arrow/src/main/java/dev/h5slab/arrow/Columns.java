package dev.h5slab.arrow;

import dev.h5slab.Dataset;
import dev.h5slab.Group;
import dev.h5slab.Node;
import dev.h5slab.storage.Link;
import dev.h5slab.type.CompoundType;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Finds the columns of a dataset or a group. */
final class Columns {
    private Columns() {}

    /** Returns the named columns in that order, or all for null. They are checked to be equally long. */
    static List<Column> of(Node table, @Nullable List<String> names) {
        List<Column> columns = switch (table) {
            case Dataset dataset -> ofDataset(dataset);
            case Group group -> ofGroup(group, names);
            default -> throw new IllegalArgumentException(table.path() + " is neither a dataset nor a group");
        };
        if (names != null) {
            columns = choose(table, columns, names);
        }
        for (Column column : columns) {
            Column first = columns.getFirst();
            if (column.rowCount() != first.rowCount()) {
                throw new IllegalArgumentException("The columns of " + table.path() + " differ in length: "
                        + first.name() + " has " + first.rowCount() + " rows, but " + column.name() + " has "
                        + column.rowCount());
            }
        }
        return columns;
    }

    private static List<Column> ofDataset(Dataset dataset) {
        if (dataset.type() instanceof CompoundType compound) {
            return compound.members().stream()
                    .map(member -> new Column(member.name(), dataset, member.type(), true))
                    .toList();
        }
        return List.of(new Column(dataset.name(), dataset, dataset.type(), false));
    }

    private static List<Column> ofGroup(Group group, @Nullable List<String> names) {
        List<String> links = group.links().stream().map(Link::name).toList();
        // Links that were not asked for stay unfollowed, so a broken one can be left out.
        var columns = new ArrayList<Column>();
        for (String name : names != null && links.containsAll(names) ? names : links) {
            if (group.node(name) instanceof Dataset dataset) {
                columns.add(new Column(name, dataset, dataset.type(), false));
            }
        }
        if (columns.isEmpty() && names == null) {
            throw new IllegalArgumentException(
                    "The group " + group.path() + " has no datasets to be its columns; it holds " + links);
        }
        return columns;
    }

    private static List<Column> choose(Node table, List<Column> columns, List<String> names) {
        var byName = new LinkedHashMap<String, Column>();
        columns.forEach(column -> byName.put(column.name(), column));
        var chosen = new ArrayList<Column>();
        for (String name : names) {
            Column column = byName.get(name);
            if (column == null) {
                throw new IllegalArgumentException(
                        table.path() + " has no column \"" + name + "\"; its columns are " + byName.keySet());
            }
            chosen.add(column);
        }
        return List.copyOf(chosen);
    }

    static void checkDistinct(List<String> names) {
        if (Set.copyOf(names).size() < names.size()) {
            throw new IllegalArgumentException("A column is named twice in " + names);
        }
    }

    static List<String> names(Node table) {
        return table instanceof Group group
                ? group.links().stream().map(Link::name).toList()
                : of(table, null).stream().map(Column::name).toList();
    }
}
