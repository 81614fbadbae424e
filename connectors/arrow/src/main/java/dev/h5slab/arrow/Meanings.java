package dev.h5slab.arrow;

import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.LogicalType;
import dev.h5slab.type.LogicalType.Kind;
import java.nio.ByteOrder;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Map;
import org.apache.arrow.vector.types.DateUnit;
import org.apache.arrow.vector.types.TimeUnit;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/** Relates Arrow's times, decimals and UUIDs to the logical types that store them. */
final class Meanings {
    /** The members of a nullable value's compound. */
    static final String VALUE = "value";

    static final String PRESENT = "present";

    static final int UUID_BYTES = 16;

    private static final String EXTENSION = "ARROW:extension:name";

    /** What marks a field as Arrow's canonical extension type for UUIDs. */
    static final Map<String, String> UUID_METADATA = Map.of(EXTENSION, "arrow.uuid", "ARROW:extension:metadata", "");

    private static final int DECIMAL_BITS = 128;
    private static final int MAX_DIGITS = 38;

    /** By their numbers in Arrow's format. */
    private static final List<ChronoUnit> UNITS =
            List.of(ChronoUnit.SECONDS, ChronoUnit.MILLIS, ChronoUnit.MICROS, ChronoUnit.NANOS);

    private Meanings() {}

    static boolean isTime(LogicalType type) {
        return type.kind() == Kind.TIMESTAMP || type.kind() == Kind.DATE || type.kind() == Kind.DURATION;
    }

    /** Tells whether a type is a time, a decimal or a UUID. */
    static boolean isValue(LogicalType type) {
        return isTime(type) || type.kind() == Kind.DECIMAL || type.kind() == Kind.UUID;
    }

    /** Tells whether a type has room for a missing value: a flag, or another program's mark for no time. */
    static boolean isNullable(LogicalType type) {
        return type.kind() == Kind.NULLABLE || (isTime(type) && type.canonical().kind() == Kind.NULLABLE);
    }

    /** Returns a type as a field sees it. A time that is asked for as anything else is what the file holds. */
    static LogicalType seenAs(Field field, LogicalType type) {
        ArrowType arrow = field.getType();
        if (isShortWholeDecimal(arrow) && type.equals(LogicalType.of(Datatype.INT64))) {
            // That is how such a field is stored. As a longer decimal, each value is checked against the field's
            // digits.
            return LogicalType.decimal(MAX_DIGITS, 0).withStored(Datatype.INT64);
        }
        boolean time = arrow instanceof ArrowType.Timestamp
                || arrow instanceof ArrowType.Date
                || arrow instanceof ArrowType.Duration;
        return isTime(type) && !time ? LogicalType.of(type.stored()) : type;
    }

    private static boolean isShortWholeDecimal(ArrowType type) {
        return type instanceof ArrowType.Decimal decimal
                && decimal.getScale() == 0
                && decimal.getPrecision() <= StoredTypes.INT64_SAFE_DIGITS
                && decimal.getBitWidth() == DECIMAL_BITS;
    }

    /** Returns the Arrow type of a time, a decimal or a UUID. */
    static ArrowType toArrow(LogicalType type) {
        return switch (type.kind()) {
            case TIMESTAMP ->
                new ArrowType.Timestamp(
                        unit(type), type.zone().map(Meanings::name).orElse(null));
            case DATE -> new ArrowType.Date(DateUnit.DAY);
            case DURATION -> new ArrowType.Duration(unit(type));
            case DECIMAL -> new ArrowType.Decimal(type.precision(), type.scale(), DECIMAL_BITS);
            default -> new ArrowType.FixedSizeBinary(UUID_BYTES);
        };
    }

    private static TimeUnit unit(LogicalType time) {
        return TimeUnit.fromFlatbufID((short) UNITS.indexOf(time.unit()));
    }

    private static ChronoUnit unit(TimeUnit unit) {
        return UNITS.get(unit.getFlatbufID());
    }

    private static String name(ZoneId zone) {
        return zone.equals(ZoneOffset.UTC) ? "UTC" : zone.getId();
    }

    /** Returns the type in which a new table stores a field's time, decimal or UUID, or null if it has none. */
    static @Nullable LogicalType of(Field field) {
        return switch (field.getType()) {
            case ArrowType.Timestamp time
            when isZoned(time) -> LogicalType.timestamp(unit(time.getUnit()), ZoneId.of(time.getTimezone()));
            case ArrowType.Timestamp time -> LogicalType.timestamp(unit(time.getUnit()));
            case ArrowType.Date _ -> LogicalType.date();
            case ArrowType.Duration length -> LogicalType.duration(unit(length.getUnit()));
            case ArrowType.Decimal decimal
            when decimal.getPrecision() <= MAX_DIGITS
                    && decimal.getScale() >= 0
                    && decimal.getScale() <= decimal.getPrecision() ->
                LogicalType.decimal(decimal.getPrecision(), decimal.getScale());
            default -> isUuid(field) ? LogicalType.uuid() : null;
        };
    }

    private static boolean isZoned(ArrowType.Timestamp time) {
        return time.getTimezone() != null && !time.getTimezone().isEmpty();
    }

    private static boolean isUuid(Field field) {
        return isSixteenBytes(field.getType())
                && "arrow.uuid".equals(field.getMetadata().get(EXTENSION));
    }

    /** Arrow gives its UUIDs a type of their own once that has been registered. */
    static boolean isSixteenBytes(ArrowType type) {
        ArrowType storage = type instanceof ArrowType.ExtensionType extension ? extension.storageType() : type;
        return storage.equals(new ArrowType.FixedSizeBinary(UUID_BYTES));
    }

    /** Tells whether a field's values can mean what a time, a decimal or a UUID does. */
    static boolean fits(Field field, LogicalType stored, boolean writing) {
        boolean moment = stored.kind() == Kind.TIMESTAMP || stored.kind() == Kind.DATE;
        // A clock with no zone counts as UTC. Which day or hour an instant has in another zone is left to the caller.
        boolean utc = stored.zone().map(ZoneOffset.UTC::equals).orElse(true);
        return switch (field.getType()) {
            case ArrowType.Timestamp time -> moment && (utc || isZoned(time));
            case ArrowType.Date _ -> moment && utc;
            case ArrowType.Duration _ -> stored.kind() == Kind.DURATION;
            case ArrowType.Decimal decimal ->
                stored.kind() == Kind.DECIMAL
                        && (writing || (decimal.getBitWidth() == DECIMAL_BITS && of(field) != null));
            case ArrowType.Utf8 _ -> stored.kind() == Kind.UUID;
            default -> stored.kind() == Kind.UUID && isSixteenBytes(field.getType());
        };
    }

    /**
     * Returns the type of the data buffer of a field's times or decimals, or null if it has none. It takes the zone of
     * the stored type, so that counts in the same unit are copied as they are.
     */
    static @Nullable LogicalType ofBuffer(Field field, LogicalType stored) {
        LogicalType own = of(field);
        return switch (field.getType()) {
            case ArrowType.Timestamp time -> timestamp(unit(time.getUnit()), stored);
            case ArrowType.Date date
            when date.getUnit() == DateUnit.MILLISECOND -> timestamp(ChronoUnit.MILLIS, stored);
            case ArrowType.Date _, ArrowType.Duration _ -> own;
            case ArrowType.Decimal decimal
            when own != null && decimal.getBitWidth() == DECIMAL_BITS -> own.withStored(words());
            default -> null;
        };
    }

    private static LogicalType timestamp(ChronoUnit unit, LogicalType stored) {
        return stored.zone().map(zone -> LogicalType.timestamp(unit, zone)).orElse(LogicalType.timestamp(unit));
    }

    /** Returns the two halves of Arrow's 128-bit integer. */
    static CompoundType words() {
        long low = ByteOrder.nativeOrder() == ByteOrder.LITTLE_ENDIAN ? 0 : Long.BYTES;
        return new CompoundType(
                2 * Long.BYTES,
                List.of(
                        new CompoundType.Member("low", low, Datatype.UINT64),
                        new CompoundType.Member("high", Long.BYTES - low, Datatype.INT64)));
    }
}
