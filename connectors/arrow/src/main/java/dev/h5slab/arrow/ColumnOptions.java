package dev.h5slab.arrow;

import static java.util.Objects.requireNonNull;

import java.util.HashMap;
import java.util.Map;

/**
 * How a new table stores the columns of an Arrow schema. Immutable.
 *
 * {@snippet :
 * ArrowSink.create(file, "ticks", schema, Storage.chunked().shuffle().deflate(4),
 *         ColumnOptions.defaults().withNulls().withFixedText("symbol", 8));
 * }
 */
public final class ColumnOptions {
    private static final ColumnOptions DEFAULTS = new ColumnOptions(false, Map.of());

    private final boolean nulls;
    private final Map<String, Integer> fixedText;

    private ColumnOptions(boolean nulls, Map<String, Integer> fixedText) {
        this.nulls = nulls;
        this.fixedText = fixedText;
    }

    /** Returns the options under which no column has room for a null, and text has any length. */
    public static ColumnOptions defaults() {
        return DEFAULTS;
    }

    /**
     * Returns these options with room for nulls in every field, at any depth, that the schema says is nullable. Such a
     * field is stored as a compound of its {@code value} and the flag {@code present}.
     */
    public ColumnOptions withNulls() {
        return new ColumnOptions(true, fixedText);
    }

    /**
     * Returns these options with a column of text stored in so many bytes of UTF-8. Filters compress such text, but not
     * text of any length. A longer value is an error. The column is named as for {@link ArrowSink#withSubstitute}.
     */
    public ColumnOptions withFixedText(String column, int bytes) {
        if (bytes < 1) {
            throw new IllegalArgumentException("Fixed text needs at least one byte, not " + bytes);
        }
        var more = new HashMap<>(fixedText);
        more.put(requireNonNull(column), bytes);
        return new ColumnOptions(nulls, more);
    }

    boolean nulls() {
        return nulls;
    }

    Map<String, Integer> fixedText() {
        return fixedText;
    }
}
