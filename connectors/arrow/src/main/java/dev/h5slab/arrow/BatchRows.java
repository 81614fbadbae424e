package dev.h5slab.arrow;

import dev.h5slab.Contents;
import dev.h5slab.space.Selection;
import dev.h5slab.view.View;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The rows of one batch: a range, less those that a condition rejects.
 *
 * @param kept the rows to keep, counted from {@code start}, or null for all
 */
record BatchRows(long start, int span, int count, @Nullable BitSet kept) {
    static BatchRows all(long start, int span) {
        return new BatchRows(start, span, span, null);
    }

    /** Returns the rows from {@code start} whose bits are set, in as short a range as holds them. */
    static BatchRows of(long start, BitSet matches) {
        int first = Math.max(0, matches.nextSetBit(0));
        int span = matches.length() - first;
        int count = matches.cardinality();
        return new BatchRows(start + first, span, count, count == span ? null : matches.get(first, first + span));
    }

    Selection range(Column column) {
        return column.select(start, span);
    }

    /** Moves the kept rows of a dense view of the range to its front, and returns those. */
    View keep(View range) {
        if (kept == null) {
            return range;
        }
        long size = range.byteStrides()[0];
        MemorySegment bytes = range.segment();
        int to = 0;
        for (int from = kept.nextSetBit(0); from >= 0; ) {
            int end = kept.nextClearBit(from);
            MemorySegment.copy(bytes, from * size, bytes, to * size, (end - from) * size);
            to += end - from;
            from = kept.nextSetBit(end);
        }
        return View.of(bytes, range.type(), range.shape().withLength(0, count));
    }

    /** Returns the elements of the kept rows. Such values are dear to read, so a list's other rows are not. */
    List<?> values(Column column, Function<Contents, List<?>> read) {
        if (kept != null && !column.hasFrames()) {
            long[] indexes = kept.stream().mapToLong(row -> start + row).toArray();
            return read.apply(column.dataset().select(Selection.indexes(indexes)));
        }
        List<?> all = read.apply(column.dataset().select(range(column)));
        if (kept == null) {
            return all;
        }
        int each = all.size() / span;
        var elements = new ArrayList<Object>();
        kept.stream().forEach(row -> elements.addAll(all.subList(row * each, (row + 1) * each)));
        return elements;
    }
}
