package dev.h5slab.table;

import static dev.h5slab.table.Condition.column;
import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.Dataset;
import dev.h5slab.space.Selection;
import dev.h5slab.type.Decimal;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** A table with times, decimals, missing values and text, and queries of it whose answers a list gives. */
public final class Ticks {
    private static final Instant START = Instant.parse("2024-03-01T09:00:00Z");

    /** The members of fixed size. */
    public record Quote(Instant time, @Decimal(scale = 2) BigDecimal price, OptionalInt broker) {}

    /** A whole row. */
    public record Tick(Quote quote, Optional<String> note) {}

    private Ticks() {}

    public static List<Tick> range(int from, int to) {
        return IntStream.range(from, to)
                .mapToObj(n -> new Tick(
                        new Quote(
                                START.plusSeconds(n),
                                BigDecimal.valueOf(n % 50, 2),
                                n % 3 == 0 ? OptionalInt.empty() : OptionalInt.of(n % 7)),
                        Optional.of("é" + n).filter(_ -> n % 4 != 0)))
                .toList();
    }

    public static void assertQueries(Dataset dataset, List<Tick> rows) {
        Map<Condition, Predicate<Tick>> queries = Map.of(
                column("note").startsWith("é17"),
                tick -> tick.note().orElse("").startsWith("é17"),
                column("quote", "price").equalTo(0.08).and(column("note").isNull()),
                tick -> tick.quote().price().doubleValue() == 0.08
                        && tick.note().isEmpty(),
                column("quote", "time")
                        .lessThan(START.plusSeconds(9))
                        .or(column("note").equalTo("é99")),
                tick -> tick.quote().time().isBefore(START.plusSeconds(9))
                        || tick.note().equals(Optional.of("é99")));
        Table<Tick> table = Table.open(dataset, Tick.class);
        queries.forEach((condition, model) -> assertQuery(table.where(condition), rows, model));
        assertThat(table.toList()).isEqualTo(rows);
    }

    public static <R extends Record> void assertQuery(Query<R> query, List<R> rows, Predicate<R> model) {
        long[] indexes = IntStream.range(0, rows.size())
                .filter(row -> model.test(rows.get(row)))
                .asLongStream()
                .toArray();
        assertThat(query.toList()).isEqualTo(rows.stream().filter(model).toList());
        assertThat(query.count()).isEqualTo(indexes.length);
        assertThat(indexesOf(query.selection())).containsExactly(indexes);
    }

    private static long[] indexesOf(Selection selection) {
        var indexes = LongStream.builder();
        selection.forEachRun(
                (start, count) -> LongStream.range(start[0], start[0] + count).forEach(indexes));
        return indexes.build().toArray();
    }
}
