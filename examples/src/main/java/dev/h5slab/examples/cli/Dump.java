package dev.h5slab.examples.cli;

import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonStreamContext;
import dev.h5slab.Attributes;
import dev.h5slab.Contents;
import dev.h5slab.Dataset;
import dev.h5slab.Group;
import dev.h5slab.NamedType;
import dev.h5slab.Node;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Link;
import dev.h5slab.storage.VirtualSource;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.IntegerType;
import java.io.IOException;
import java.util.Iterator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Writes the lines of {@code dump}. Whatever fails, each line is a whole JSON object. */
final class Dump {
    private static final long NUMBERS_PER_PIECE = 1 << 20;

    @FunctionalInterface
    private interface Fields {
        void write() throws IOException;
    }

    private final JsonGenerator json;
    private final long maxElements;
    private boolean complete = true;

    Dump(JsonGenerator json, long maxElements) {
        this.json = json;
        this.maxElements = maxElements;
    }

    /** Tells whether no line so far carries an error. */
    boolean isComplete() {
        return complete;
    }

    void unreadable(String file, String reason) throws IOException {
        json.writeStartObject();
        json.writeStringField("file", file);
        endObject(reason);
        json.writeRaw('\n');
    }

    void entry(String file, Listing.Entry entry) throws IOException {
        json.writeStartObject();
        json.writeStringField("file", file);
        json.writeStringField("path", entry.path());
        link(entry.link());
        String error = entry.error();
        Node node = entry.node();
        if (node != null) {
            String inNode = attempt(() -> node(node));
            String inAttributes = attempt(() -> attributes(node.attributes()));
            error = error != null ? error : inNode != null ? inNode : inAttributes;
        }
        endObject(error);
        json.writeRaw('\n');
    }

    private void link(Link link) throws IOException {
        switch (link) {
            case Link.Hard _ -> {}
            case Link.Soft soft -> {
                json.writeStringField("kind", "softlink");
                json.writeStringField("target", soft.path());
            }
            case Link.External external -> {
                json.writeStringField("kind", "externallink");
                json.writeStringField("target", external.path());
                json.writeStringField("targetFile", external.file());
            }
            case Link.Other _ -> json.writeStringField("kind", "otherlink");
        }
    }

    private void node(Node node) throws IOException {
        switch (node) {
            case Group _ -> json.writeStringField("kind", "group");
            case NamedType named -> {
                json.writeStringField("kind", "datatype");
                json.writeStringField("type", named.type().toString());
            }
            case Dataset dataset -> {
                json.writeStringField("kind", "dataset");
                contents(dataset);
                missingSources(dataset.missingSources());
            }
        }
    }

    private void missingSources(List<VirtualSource> sources) throws IOException {
        if (!sources.isEmpty()) {
            json.writeArrayFieldStart("missingSources");
            for (VirtualSource source : sources) {
                json.writeStartObject();
                json.writeStringField("file", source.file());
                json.writeStringField("path", source.path());
                json.writeEndObject();
            }
            json.writeEndArray();
        }
    }

    private void attributes(Attributes attributes) throws IOException {
        List<String> names = attributes.names();
        json.writeObjectFieldStart("attributes");
        for (String name : names) {
            json.writeObjectFieldStart(name);
            endObject(attempt(() -> contents(attributes.get(name))));
        }
        json.writeEndObject();
    }

    private void contents(Contents contents) throws IOException {
        Shape shape = contents.shape();
        json.writeFieldName("shape");
        if (shape.isNull()) {
            json.writeNull();
        } else {
            json.writeArray(shape.toArray(), 0, shape.rank());
        }
        Datatype type = contents.type();
        json.writeStringField("type", type.toString());
        if (isWanted(shape)) {
            Stream<Contents> pieces = contents instanceof Dataset dataset
                    ? Pieces.of(shape, elementsPerPiece(type)).map(dataset::select)
                    : Stream.of(contents);
            values(pieces.map(piece -> read(piece, type)).iterator());
        }
    }

    private boolean isWanted(Shape shape) {
        try {
            return shape.elementCount() <= maxElements;
        } catch (ArithmeticException moreThanAnyLimit) {
            return false;
        }
    }

    private void values(Iterator<Object> pieces) throws IOException {
        // Most failures strike the first piece, and then leave no "values" behind.
        Object first = pieces.next();
        json.writeArrayFieldStart("values");
        elements(first);
        while (pieces.hasNext()) {
            elements(pieces.next());
        }
        json.writeEndArray();
    }

    private static boolean fitsLong(Datatype type) {
        return type instanceof IntegerType integer && integer.precision() <= (integer.signed() ? 64 : 63);
    }

    private static boolean is(Datatype type, FloatType wanted) {
        return type instanceof FloatType real && real.toNative().equals(wanted);
    }

    private static long elementsPerPiece(Datatype type) {
        if (fitsLong(type) || is(type, Datatype.FLOAT32) || is(type, Datatype.FLOAT64)) {
            return NUMBERS_PER_PIECE;
        }
        return Pieces.valuesAtOnce(type);
    }

    /** Returns a primitive array for plain numbers, and otherwise a list. */
    private static Object read(Contents piece, Datatype type) {
        if (fitsLong(type)) {
            return piece.readLongs();
        }
        if (is(type, Datatype.FLOAT32)) {
            return piece.readFloats();
        }
        return is(type, Datatype.FLOAT64) ? piece.readDoubles() : piece.readValues();
    }

    private void elements(Object piece) throws IOException {
        switch (piece) {
            case long[] numbers -> {
                for (long number : numbers) {
                    json.writeNumber(number);
                }
            }
            case float[] numbers -> {
                for (float number : numbers) {
                    json.writeNumber(number);
                }
            }
            case double[] numbers -> {
                for (double number : numbers) {
                    json.writeNumber(number);
                }
            }
            default -> {
                for (Object value : (List<?>) piece) {
                    JsonValues.write(json, value);
                }
            }
        }
    }

    /** Writes fields of the current object. If that fails, closes what they left open and returns the reason. */
    private @Nullable String attempt(Fields fields) throws IOException {
        int depth = json.getOutputContext().getNestingDepth();
        try {
            fields.write();
            return null;
        } catch (RuntimeException failure) {
            for (JsonStreamContext open = json.getOutputContext();
                    open.getNestingDepth() > depth;
                    open = json.getOutputContext()) {
                if (open.inArray()) {
                    json.writeEndArray();
                } else {
                    json.writeEndObject();
                }
            }
            return Failures.reason(failure);
        }
    }

    private void endObject(@Nullable String error) throws IOException {
        if (error != null) {
            json.writeStringField("error", error);
            complete = false;
        }
        json.writeEndObject();
    }
}
