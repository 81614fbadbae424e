package dev.h5slab.model;

import static dev.h5slab.table.Condition.column;

import dev.h5slab.table.Condition;
import java.time.Instant;
import java.util.List;
import java.util.function.ToIntFunction;

/** A condition on a {@link Row}, beside its truth as SQL defines it: 0 is false, 1 is unknown and 2 is true. */
record Where(Condition condition, ToIntFunction<Row> truth) {
    private static final int FALSE = 0;
    private static final int UNKNOWN = 1;
    private static final int TRUE = 2;

    static Where draw(Dice dice, Element element) {
        int bound = dice.between(0, 255);
        return switch (dice.below(7)) {
            case 0 -> {
                Instant time = Instant.ofEpochSecond(bound);
                yield new Where(column("time").atLeast(time), row -> row.time().isBefore(time) ? FALSE : TRUE);
            }
            case 1 -> new Where(column("size").isNull(), row -> row.number().isEmpty() ? TRUE : FALSE);
            case 2, 3 ->
                new Where(
                        column("size").lessThan(element == Element.TICK ? (Object) bound : Row.digits(bound)),
                        row -> row.number()
                                .map(size -> size < bound ? TRUE : FALSE)
                                .orElse(UNKNOWN));
            case 4 -> draw(dice, element).negate();
            case 5 -> draw(dice, element).and(draw(dice, element));
            default -> draw(dice, element).or(draw(dice, element));
        };
    }

    private Where negate() {
        return new Where(condition.negate(), row -> TRUE - truth.applyAsInt(row));
    }

    private Where and(Where other) {
        return new Where(
                condition.and(other.condition), row -> Math.min(truth.applyAsInt(row), other.truth.applyAsInt(row)));
    }

    private Where or(Where other) {
        return new Where(
                condition.or(other.condition), row -> Math.max(truth.applyAsInt(row), other.truth.applyAsInt(row)));
    }

    boolean matches(Object stored) {
        return truth.applyAsInt((Row) Row.of(stored)) == TRUE;
    }

    List<Record> found(List<Object> stored) {
        return stored.stream().filter(this::matches).map(Row::of).toList();
    }

    List<Object> rest(List<Object> stored) {
        return stored.stream().filter(row -> !matches(row)).toList();
    }

    @Override
    public String toString() {
        return condition.toString();
    }
}
