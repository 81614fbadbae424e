package dev.h5slab.internal.convention;

import dev.h5slab.type.Datatype;
import dev.h5slab.type.LogicalType;
import dev.h5slab.type.OpaqueType;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** NumPy's datetime64 and timedelta64, as h5py tags them and as pandas names them. */
final class NumpyTimes {
    private static final Pattern TAG = Pattern.compile("NUMPY:[<>]([Mm])8\\[(\\d{0,9})(\\w+)]");
    private static final Pattern DTYPE = Pattern.compile("(datetime|timedelta)64(?:\\[(\\d{0,9})(\\w+)(, ?.+)?])?");
    private static final List<Number> NOT_A_TIME = List.of(Long.MIN_VALUE);

    /** The day before the first of Python's ordinals. */
    private static final Instant ORDINAL_ZERO =
            LocalDate.of(0, 12, 31).atStartOfDay().toInstant(ZoneOffset.UTC);

    private static final Map<String, ChronoUnit> UNITS = Map.of(
            "W",
            ChronoUnit.WEEKS,
            "D",
            ChronoUnit.DAYS,
            "h",
            ChronoUnit.HOURS,
            "m",
            ChronoUnit.MINUTES,
            "s",
            ChronoUnit.SECONDS,
            "ms",
            ChronoUnit.MILLIS,
            "us",
            ChronoUnit.MICROS,
            "ns",
            ChronoUnit.NANOS);

    private NumpyTimes() {}

    static @Nullable LogicalType ofOpaque(OpaqueType stored, Consumer<String> refusals) {
        Matcher tag = TAG.matcher(stored.tag());
        return tag.matches()
                ? time(stored, tag.group(1).equals("m"), tag.group(2), tag.group(3), false, refusals)
                : null;
    }

    /** pandas keeps a column's zone in a pickle, so most columns that have one give the clock time in UTC. */
    static @Nullable LogicalType ofPandas(Datatype stored, String dtype, Consumer<String> refusals) {
        if (dtype.equals("date")) {
            return Conventions.counted(LogicalType.date(), stored, Duration.ofDays(1), ORDINAL_ZERO, List.of());
        }
        Matcher name = dtype.startsWith("datetime64") || dtype.startsWith("timedelta64") ? DTYPE.matcher(dtype) : null;
        if (name == null || !name.matches()) {
            return null;
        }
        boolean isDuration = name.group(1).equals("timedelta");
        return name.group(3) == null
                ? time(stored, isDuration, "", "ns", false, refusals)
                : time(stored, isDuration, name.group(2), name.group(3), name.group(4) != null, refusals);
    }

    private static @Nullable LogicalType time(
            Datatype stored,
            boolean isDuration,
            String multiple,
            String symbol,
            boolean zoned,
            Consumer<String> refusals) {
        ChronoUnit unit = UNITS.get(symbol);
        if (unit == null) {
            refusals.accept("NumPy's unit \"" + symbol + "\" is no fixed number of nanoseconds");
            return null;
        }
        LogicalType kind;
        if (isDuration) {
            kind = LogicalType.duration(ChronoUnit.SECONDS);
        } else if (unit.isDateBased()) {
            kind = LogicalType.date();
        } else {
            kind = zoned
                    ? LogicalType.timestamp(ChronoUnit.SECONDS, ZoneOffset.UTC)
                    : LogicalType.timestamp(ChronoUnit.SECONDS);
        }
        Duration tick = unit.getDuration().multipliedBy(multiple.isEmpty() ? 1 : Long.parseLong(multiple));
        try {
            return Conventions.counted(kind, stored, tick, Instant.EPOCH, NOT_A_TIME);
        } catch (IllegalArgumentException odd) {
            refusals.accept(String.valueOf(odd.getMessage()));
            return null;
        }
    }
}
