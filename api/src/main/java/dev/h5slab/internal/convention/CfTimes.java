package dev.h5slab.internal.convention;

import dev.h5slab.type.Datatype;
import dev.h5slab.type.IntegerType;
import dev.h5slab.type.LogicalType;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.GregorianCalendar;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The time coordinates of the CF conventions, whose units read "days since 1850-1-1". */
final class CfTimes {
    /** Compiled only for a dataset that has such units. */
    private static final String UNITS = "(?i)\\s*(\\w+)\\s+since\\s+([+-]?\\d{1,6})(?:-(\\d\\d?)(?:-(\\d\\d?))?)?"
            + "(?:(?:T|\\s+)(\\d\\d?)(?::(\\d\\d?)(?::(\\d\\d?)(\\.\\d*)?)?)?)?"
            + "\\s*(?:Z|UTC|GMT)?(?:\\s*([+-]|(?<=\\s))(\\d\\d?)(?::?(\\d\\d))?)?\\s*";

    private static final LocalDate FIRST_GREGORIAN_DAY = LocalDate.of(1582, 10, 15);

    /** NC_FILL_FLOAT and NC_FILL_DOUBLE, which are the same number. */
    private static final double FLOAT_FILL = 0x1.Ep122;

    private CfTimes() {}

    static @Nullable LogicalType read(Datatype stored, AttributeSource attributes, Consumer<String> refusals) {
        String units = attributes.text("units");
        if (units == null || !units.toLowerCase(Locale.ROOT).contains(" since ")) {
            return null;
        }
        try {
            return time(stored, units, attributes);
        } catch (IllegalArgumentException | DateTimeException refused) {
            refusals.accept("its units are \"" + units + "\", but " + refused.getMessage());
            return null;
        }
    }

    private static LogicalType time(Datatype stored, String units, AttributeSource attributes) {
        String named = attributes.text("calendar");
        String calendar = named == null ? "standard" : named.strip().toLowerCase(Locale.ROOT);
        if (!List.of("standard", "gregorian", "proleptic_gregorian").contains(calendar)) {
            throw new IllegalArgumentException("its calendar \"" + named + "\" is not the standard one");
        }
        Matcher parts = Pattern.compile(UNITS).matcher(units);
        if (!parts.matches()) {
            throw new IllegalArgumentException("they name no date and time");
        }
        if (attributes.numbers("scale_factor").stream().anyMatch(factor -> factor.doubleValue() != 1)
                || attributes.numbers("add_offset").stream().anyMatch(offset -> offset.doubleValue() != 0)) {
            throw new IllegalArgumentException("it is packed with scale_factor or add_offset");
        }
        if (stored instanceof IntegerType integer
                && integer.signed()
                && "true".equalsIgnoreCase(attributes.text("_Unsigned"))) {
            throw new IllegalArgumentException("it holds unsigned counts in a signed type, as _Unsigned says");
        }
        var missing = new ArrayList<>(attributes.numbers("_FillValue"));
        if (missing.isEmpty() && attributes.fill() instanceof Number fill && isDefaultFill(stored, fill)) {
            missing.add(fill);
        }
        missing.addAll(attributes.numbers("missing_value"));
        if (stored instanceof IntegerType integer) {
            missing.removeIf(mark -> mark.doubleValue() != Math.rint(mark.doubleValue()));
            if (integer.signed() && integer.size() == Long.BYTES) {
                // xarray leaves NumPy's NaT as it is, and does not say so.
                missing.add(Long.MIN_VALUE);
            }
        }
        return Conventions.counted(
                LogicalType.timestamp(ChronoUnit.SECONDS, ZoneOffset.UTC),
                stored,
                unit(parts.group(1)).getDuration(),
                epoch(parts, calendar.startsWith("proleptic")),
                missing);
    }

    /** netCDF marks gaps with these if a variable has no _FillValue. It leaves bytes unmarked. */
    private static boolean isDefaultFill(Datatype stored, Number fill) {
        if (!(stored instanceof IntegerType integer)) {
            return fill.doubleValue() == FLOAT_FILL;
        }
        return switch ((int) integer.size()) {
            case Short.BYTES -> fill.longValue() == (integer.signed() ? Short.MIN_VALUE + 1 : 0xFFFF);
            case Integer.BYTES -> fill.longValue() == (integer.signed() ? Integer.MIN_VALUE + 1 : 0xFFFF_FFFFL);
            case Long.BYTES -> fill.longValue() == (integer.signed() ? Long.MIN_VALUE + 2 : 0xFFFF_FFFF_FFFF_FFFEL);
            default -> false;
        };
    }

    private static ChronoUnit unit(String name) {
        return switch (name.toLowerCase(Locale.ROOT)) {
            case "weeks", "week" -> ChronoUnit.WEEKS;
            case "days", "day", "d" -> ChronoUnit.DAYS;
            case "hours", "hour", "hrs", "hr", "h" -> ChronoUnit.HOURS;
            case "minutes", "minute", "mins", "min" -> ChronoUnit.MINUTES;
            case "seconds", "second", "secs", "sec", "s" -> ChronoUnit.SECONDS;
            case "milliseconds", "millisecond", "millisecs", "millisec", "msecs", "msec", "ms" -> ChronoUnit.MILLIS;
            case "microseconds", "microsecond", "microsecs", "microsec", "usecs", "usec", "us" -> ChronoUnit.MICROS;
            case "nanoseconds", "nanosecond", "nsecs", "nsec", "ns" -> ChronoUnit.NANOS;
            default -> throw new IllegalArgumentException("\"" + name + "\" is no fixed length of time");
        };
    }

    private static Instant epoch(Matcher parts, boolean proleptic) {
        int year = number(parts, 2, 0);
        int month = number(parts, 3, 1);
        int day = number(parts, 4, 1);
        LocalDate date = proleptic || year > FIRST_GREGORIAN_DAY.getYear()
                ? LocalDate.of(year, month, day)
                : mixed(year, month, day);
        int nanos = parts.group(8) == null
                ? 0
                : new BigDecimal("0" + parts.group(8)).movePointRight(9).intValue();
        int sign = "-".equals(parts.group(9)) ? -1 : 1;
        return date.atTime(number(parts, 5, 0), number(parts, 6, 0), number(parts, 7, 0), nanos)
                .toInstant(ZoneOffset.ofHoursMinutes(sign * number(parts, 10, 0), sign * number(parts, 11, 0)));
    }

    /** The standard calendar is Julian before October 1582, as the JDK's old one is and java.time is not. */
    private static LocalDate mixed(int year, int month, int day) {
        var calendar = new GregorianCalendar(TimeZone.getTimeZone(ZoneOffset.UTC), Locale.ROOT);
        calendar.clear();
        calendar.setLenient(false);
        calendar.set(GregorianCalendar.ERA, year < 0 ? GregorianCalendar.BC : GregorianCalendar.AD);
        calendar.set(Math.abs(year), month - 1, day);
        try {
            return LocalDate.ofInstant(calendar.toInstant(), ZoneOffset.UTC);
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException("the standard calendar has no such date", e);
        }
    }

    private static int number(Matcher parts, int group, int absent) {
        return parts.group(group) == null ? absent : Integer.parseInt(parts.group(group));
    }
}
