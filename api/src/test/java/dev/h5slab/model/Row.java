package dev.h5slab.model;

import dev.h5slab.type.Unit;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;

/** The records of the model's tables, each with a time and a value that may be missing. */
sealed interface Row {
    record Tick(@Unit(ChronoUnit.MILLIS) Instant time, OptionalInt size) implements Row {
        @Override
        public Optional<Integer> number() {
            return size.stream().boxed().findFirst();
        }
    }

    record Memo(@Unit(ChronoUnit.MILLIS) Instant time, Optional<String> size) implements Row {
        @Override
        public Optional<Integer> number() {
            return size.map(Integer::valueOf);
        }
    }

    Instant time();

    /** The size, which a memo holds as three digits. */
    Optional<Integer> number();

    static String digits(int number) {
        return "%03d".formatted(number);
    }

    /** Returns a row as it is stored. */
    static Object stored(long millis, Object size, boolean present) {
        return Map.of("time", millis, "size", Map.of("value", size, "present", present));
    }

    /** Decodes a stored row without the library. */
    static Record of(Object stored) {
        var members = (Map<?, ?>) stored;
        var size = (Map<?, ?>) members.get("size");
        Instant time = Instant.ofEpochMilli((Long) members.get("time"));
        boolean present = (Boolean) size.get("present");
        return size.get("value") instanceof Long number
                ? new Tick(time, present ? OptionalInt.of(number.intValue()) : OptionalInt.empty())
                : new Memo(time, Optional.of((String) size.get("value")).filter(_ -> present));
    }
}
