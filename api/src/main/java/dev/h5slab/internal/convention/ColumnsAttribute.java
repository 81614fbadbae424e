package dev.h5slab.internal.convention;

import static java.util.Objects.requireNonNull;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.memory.Utf8;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.LogicalType;
import dev.h5slab.type.LogicalType.Kind;
import java.time.DateTimeException;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/**
 * The attribute that says which members are times, decimals, UUIDs or nullable, with one row for each. The format is in
 * docs/types.md. All its text has a fixed size, which is safe for live readers and for libhdf5's copies.
 *
 * @param rows the attribute's Java values
 */
public record ColumnsAttribute(CompoundType type, List<Map<String, Object>> rows) {
    public static final String NAME = "H5SLAB_COLUMNS";
    private static final long VERSION = 1;
    private static final List<String> TEXTS = List.of("path", "kind", "unit", "zone");
    private static final Map<ChronoUnit, String> UNITS = Map.of(
            ChronoUnit.DAYS,
            "D",
            ChronoUnit.SECONDS,
            "s",
            ChronoUnit.MILLIS,
            "ms",
            ChronoUnit.MICROS,
            "us",
            ChronoUnit.NANOS,
            "ns");

    /**
     * Describes a type that is not plain.
     *
     * @throws IllegalArgumentException if it has a time that is counted in another program's way
     */
    public static ColumnsAttribute of(LogicalType described) {
        var rows = new ArrayList<Map<String, Object>>();
        describe(described, "", rows);
        CompoundType type = Datatype.compound().add("version", Datatype.INT32);
        for (String name : TEXTS) {
            int longest = rows.stream()
                    .mapToInt(row -> Utf8.encode(String.valueOf(row.get(name))).length)
                    .max()
                    .orElse(0);
            type = type.add(name, Datatype.utf8(Math.max(1, longest)));
        }
        return new ColumnsAttribute(type.add("precision", Datatype.INT32).add("scale", Datatype.INT32), rows);
    }

    private static void describe(LogicalType type, String path, List<Map<String, Object>> rows) {
        switch (type.kind()) {
            case PLAIN -> {}
            case LIST -> describe(type.element(), path, rows);
            case COMPOUND -> type.names().forEach(name -> describe(type.member(name), within(path, name), rows));
            default -> {
                Map<String, Object> row = row(type, path);
                rows.add(row);
                if (type.kind() == Kind.NULLABLE) {
                    describe(type.element(), within(path, "value"), rows);
                } else if (!type.equals(leaf(row).withStored(type.stored()))) {
                    throw new IllegalArgumentException(
                            NAME + " cannot describe " + type
                                    + "; store its canonical() form, or set the attributes with which its own program marks it");
                }
            }
        }
    }

    private static Map<String, Object> row(LogicalType type, String path) {
        Kind kind = type.kind();
        boolean isTime = kind == Kind.TIMESTAMP || kind == Kind.DATE || kind == Kind.DURATION;
        return Map.of(
                "version",
                VERSION,
                "path",
                path,
                "kind",
                kind.name().toLowerCase(Locale.ROOT),
                "unit",
                isTime ? requireNonNull(UNITS.get(type.unit())) : "",
                "zone",
                type.zone()
                        .map(zone -> zone.equals(ZoneOffset.UTC) ? "UTC" : zone.getId())
                        .orElse(""),
                "precision",
                kind == Kind.DECIMAL ? type.precision() : 0,
                "scale",
                kind == Kind.DECIMAL ? type.scale() : 0);
    }

    /** Escapes as a JSON pointer does. */
    private static String within(String path, String name) {
        return path + "/" + name.replace("~", "~0").replace("/", "~1");
    }

    /** Returns what the attribute, which has the type {@code own}, says of a dataset's type. */
    static LogicalType read(Datatype stored, Datatype own, AttributeSource attributes) {
        if (!(own instanceof CompoundType columns) || !columns.names().contains("version")) {
            throw damaged("it has no version");
        }
        for (Object row : attributes.values(NAME, columns.select("version"))) {
            Object version = ((Map<?, ?>) requireNonNull(row)).get("version");
            if (!(version instanceof Number number) || number.doubleValue() != VERSION) {
                throw new Hdf5Exception(
                        Hdf5Exception.Kind.UNSUPPORTED,
                        "The attribute " + NAME + " has version " + version + ", and this h5slab reads only version "
                                + VERSION);
            }
        }
        var byPath = new HashMap<String, Map<?, ?>>();
        try {
            for (Object value : attributes.values(NAME, columns)) {
                Map<?, ?> row = (Map<?, ?>) requireNonNull(value);
                if (byPath.put(text(row, "path"), row) != null) {
                    throw damaged("it names " + text(row, "path") + " twice");
                }
            }
            // A row without a member is no fault: tools that keep only some members copy the attributes whole.
            return apply(stored, "", byPath);
        } catch (IllegalArgumentException | DateTimeException wrong) {
            throw damaged(String.valueOf(wrong.getMessage()));
        }
    }

    private static LogicalType apply(Datatype stored, String path, Map<String, Map<?, ?>> rows) {
        Map<?, ?> row = rows.get(path);
        boolean nullable = row != null && text(row, "kind").equals("nullable");
        if (row != null && !nullable) {
            // This also finds the value within arrays and sequences.
            LogicalType type = leaf(row).withStored(stored);
            if (type.isPlain()) {
                throw damaged("\"" + path + "\" holds " + stored + ", which is no " + text(row, "kind"));
            }
            return type;
        }
        if (nullable && Conventions.innermost(stored) instanceof CompoundType pair) {
            LogicalType type = apply(pair.member("value").type(), within(path, "value"), rows)
                    .nullable()
                    .withStored(pair);
            if (type.kind() == Kind.NULLABLE) {
                return Conventions.within(stored, type);
            }
        }
        if (nullable) {
            throw damaged("\"" + path + "\" holds " + stored + ", which is no value with a flag");
        }
        return Conventions.eachMember(stored, (name, member) -> apply(member, within(path, name), rows));
    }

    private static LogicalType leaf(Map<?, ?> row) {
        String zone = text(row, "zone");
        return switch (text(row, "kind")) {
            case "timestamp" ->
                zone.isEmpty() ? LogicalType.timestamp(unit(row)) : LogicalType.timestamp(unit(row), ZoneId.of(zone));
            case "date" -> LogicalType.date();
            case "duration" -> LogicalType.duration(unit(row));
            case "decimal" -> LogicalType.decimal(number(row, "precision"), number(row, "scale"));
            case "uuid" -> LogicalType.uuid();
            default -> throw damaged("it has the unknown kind \"" + text(row, "kind") + '"');
        };
    }

    private static ChronoUnit unit(Map<?, ?> row) {
        for (Map.Entry<ChronoUnit, String> unit : UNITS.entrySet()) {
            if (unit.getValue().equals(text(row, "unit"))) {
                return unit.getKey();
            }
        }
        throw damaged("it has the unknown unit \"" + text(row, "unit") + '"');
    }

    private static String text(Map<?, ?> row, String name) {
        if (row.get(name) instanceof String text) {
            return text;
        }
        throw damaged("it lacks the text " + name);
    }

    private static int number(Map<?, ?> row, String name) {
        if (row.get(name) instanceof Number number && number.doubleValue() == number.intValue()) {
            return number.intValue();
        }
        throw damaged("it lacks the integer " + name);
    }

    private static Hdf5Exception damaged(String reason) {
        return new Hdf5Exception(Hdf5Exception.Kind.CORRUPT, "The attribute " + NAME + " is damaged: " + reason);
    }
}
