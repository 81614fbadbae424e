package dev.h5slab.examples.cli;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.SerializableString;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.io.CharacterEscapes;
import com.fasterxml.jackson.core.io.SerializedString;
import dev.h5slab.Reference;
import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.space.Selection;
import java.io.IOException;
import java.io.OutputStream;
import java.io.Serial;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Duration;
import java.time.temporal.Temporal;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes h5slab's Java values as JSON. */
final class JsonValues {
    /** JSON lets some characters that a terminal acts on stand unescaped. */
    private static final class TerminalEscapes extends CharacterEscapes {
        @Serial
        private static final long serialVersionUID = 1L;

        private static final char DELETE = 0x7F;

        @Override
        public int[] getEscapeCodesForAscii() {
            int[] codes = standardAsciiEscapesForJSON();
            codes[DELETE] = ESCAPE_STANDARD;
            return codes;
        }

        @Override
        public @Nullable SerializableString getEscapeSequence(int unit) {
            return Output.isUnsafe(unit) ? new SerializedString(Output.escape((char) unit)) : null;
        }
    }

    private static final JsonFactory FACTORY = new JsonFactoryBuilder()
            .characterEscapes(new TerminalEscapes())
            .rootValueSeparator("")
            .disable(StreamWriteFeature.AUTO_CLOSE_TARGET)
            .disable(StreamWriteFeature.AUTO_CLOSE_CONTENT)
            .build();

    private JsonValues() {}

    static JsonGenerator generator(OutputStream out) throws IOException {
        return FACTORY.createGenerator(out);
    }

    static String json(@Nullable Object value) {
        var text = new StringWriter();
        try (JsonGenerator json = FACTORY.createGenerator(text)) {
            write(json, value);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return text.toString();
    }

    /** Returns a value for one cell: as JSON if it has parts, and otherwise bare. */
    static String text(Object value) {
        return switch (value) {
            case List<?> _, Map<?, ?> _ -> json(value);
            case byte[] bytes -> HexFormat.of().formatHex(bytes);
            case BigDecimal number -> number.toPlainString();
            case Reference reference -> text(Objects.requireNonNullElse(target(reference), ""));
            default -> value.toString();
        };
    }

    static void write(JsonGenerator json, @Nullable Object value) throws IOException {
        switch (value) {
            case null -> json.writeNull();
            case Long number -> json.writeNumber(number);
            case BigInteger number -> json.writeNumber(number);
            case Float number -> json.writeNumber(number);
            case Double number -> json.writeNumber(number);
            case BigDecimal number -> json.writeNumber(number.toPlainString());
            case Temporal _, Duration _, UUID _ -> json.writeString(value.toString());
            case Boolean flag -> json.writeBoolean(flag);
            case String text -> json.writeString(text);
            case byte[] bytes -> json.writeString(HexFormat.of().formatHex(bytes));
            case Reference reference -> write(json, target(reference));
            case List<?> elements -> {
                json.writeStartArray();
                for (Object element : elements) {
                    write(json, element);
                }
                json.writeEndArray();
            }
            case Map<?, ?> members -> {
                json.writeStartObject();
                for (Map.Entry<?, ?> member : members.entrySet()) {
                    json.writeFieldName(member.getKey().toString());
                    write(json, member.getValue());
                }
                json.writeEndObject();
            }
            default -> throw new IllegalArgumentException("JSON has no form for a " + value.getClass());
        }
    }

    /** Returns what stands for a reference. One that leads nowhere does not spoil the values around it. */
    private static @Nullable Object target(Reference reference) {
        try {
            String path = References.path(reference).orElse(null);
            if (path == null) {
                return null;
            }
            Optional<Selection> region = reference.region();
            if (region.isPresent()) {
                return ordered("path", path, "elements", region.get().elementCount());
            }
            Optional<String> attribute = reference.attributeName();
            return attribute.isPresent() ? ordered("path", path, "attribute", attribute.get()) : path;
        } catch (Hdf5Exception dangling) {
            return Map.of("dangling", dangling.reason());
        }
    }

    private static Map<String, Object> ordered(String firstKey, Object first, String secondKey, Object second) {
        var members = new LinkedHashMap<String, Object>();
        members.put(firstKey, first);
        members.put(secondKey, second);
        return members;
    }
}
