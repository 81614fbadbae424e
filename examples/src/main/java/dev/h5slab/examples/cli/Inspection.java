package dev.h5slab.examples.cli;

import dev.h5slab.Attribute;
import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.NamedType;
import dev.h5slab.Node;
import dev.h5slab.Reference;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.VirtualSource;
import dev.h5slab.type.Datatype;
import dev.h5slab.view.View;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Reads all of one file in the child process of {@code check}, and tells the parent how it goes, a line at a time. */
final class Inspection {
    /** One line from the child. */
    sealed interface Report {
        /** Returns null for a line that is not ours, such as a warning of the JVM's. */
        static @Nullable Report parse(String line) {
            Matcher reading = READING.matcher(line);
            if (reading.matches()) {
                return new Reading(
                        reading.group(3), Long.parseLong(reading.group(1)), Long.parseLong(reading.group(2)));
            }
            return line.startsWith(FAULT)
                    ? new Fault(line.substring(FAULT.length()))
                    : line.equals(FINISHED) ? new Finished() : null;
        }
    }

    record Reading(String path, long done, long total) implements Report {}

    /** What is wrong with the object that was last being read, or else with the file. */
    record Fault(String reason) implements Report {}

    record Finished() implements Report {}

    private static final Pattern READING = Pattern.compile("reading (\\d+) (\\d+) (.*)");
    private static final String FAULT = "fault ";
    private static final String FINISHED = "finished";
    private static final long PIECE_BYTES = 16 << 20;
    private static final int FAULTS_PER_DATASET = 5;

    private final Output output;
    private final Set<Node> seen = new HashSet<>();
    private String path = "";

    private Inspection(Output output) {
        this.output = output;
    }

    static void runAsChild(Output output, Supplier<Hdf5File> opener) throws IOException {
        // A child that hangs must not outlive a parent that was killed, and whose end closes this pipe.
        Thread.ofPlatform().daemon().start(() -> {
            try {
                System.in.transferTo(OutputStream.nullOutputStream());
            } catch (IOException gone) {
                // The same news.
            }
            Runtime.getRuntime().halt(1);
        });
        try (Hdf5File file = opener.get()) {
            Listing.visit(file, "/", Integer.MAX_VALUE, new Inspection(output)::inspect);
        } catch (RuntimeException failure) {
            output.line(FAULT + Failures.reason(failure));
        }
        output.line(FINISHED);
    }

    private void reading(long done, long total) throws IOException {
        output.line("reading " + done + " " + total + " " + path);
    }

    private boolean attempt(String what, Runnable read) throws IOException {
        try {
            read.run();
            return true;
        } catch (RuntimeException failure) {
            output.line(FAULT + what + Failures.reason(failure));
            return false;
        }
    }

    private void inspect(Listing.Entry entry) throws IOException {
        path = entry.path();
        reading(0, 1);
        if (entry.error() != null) {
            output.line(FAULT + entry.error());
        }
        Node node = entry.node();
        if (node == null || !seen.add(node)) {
            return;
        }
        var attributes = new ArrayList<Attribute>();
        attempt("", () -> attributes.addAll(node.attributes().list()));
        for (Attribute attribute : attributes) {
            attempt("@" + attribute.name() + ": ", () -> follow(attribute.readValues()));
        }
        if (node instanceof NamedType named) {
            attempt("", named::type);
        } else if (node instanceof Dataset dataset) {
            try {
                inspect(dataset);
            } catch (RuntimeException failure) {
                output.line(FAULT + Failures.reason(failure));
            }
        }
    }

    /** Reads only what is stored, since a small file can declare a petabyte. */
    private void inspect(Dataset dataset) throws IOException {
        Storage storage = dataset.storage();
        Shape shape = dataset.shape();
        for (VirtualSource source : dataset.missingSources()) {
            output.line(FAULT + "The virtual source " + source.path() + " in " + source.file() + " is missing");
        }
        List<Selection> stored = switch (storage.layout()) {
            case CHUNKED ->
                dataset.storedChunks().stream()
                        .map(chunk -> box(chunk.origin(), storage.chunkShape().orElseThrow(), shape))
                        .toList();
            case VIRTUAL ->
                storage.virtualSources().stream()
                        .map(source -> mapped(source.target(), shape))
                        .toList();
            default ->
                dataset.storedBytes() == 0 ? List.of() : List.of(Selection.all().within(shape));
        };
        Datatype type = dataset.type();
        long budget = type.isViewable() ? Math.max(1, PIECE_BYTES / type.size()) : Pieces.valuesAtOnce(type);
        long total = stored.stream().mapToLong(Selection::elementCount).sum();
        long done = 0;
        int faults = 0;
        try (Arena arena = Arena.ofConfined()) {
            MemorySegment buffer = arena.allocate(type.isViewable() ? Math.min(budget, total) * type.size() : 0);
            Iterator<Selection> pieces =
                    stored.stream().filter(box -> box.elementCount() > 0).iterator();
            while (pieces.hasNext() && faults < FAULTS_PER_DATASET) {
                boolean sound = true;
                for (Iterator<Selection> parts =
                                Pieces.within(pieces.next(), budget).iterator();
                        sound && parts.hasNext(); ) {
                    Selection part = parts.next();
                    sound = attempt("", () -> read(dataset, part, buffer));
                    done += part.elementCount();
                    reading(done, total);
                }
                faults += sound ? 0 : 1;
            }
        }
    }

    private static Selection box(long[] origin, Shape chunk, Shape shape) {
        long[] lengths = new long[origin.length];
        Arrays.setAll(lengths, axis -> Math.clamp(shape.length(axis) - origin[axis], 0, chunk.length(axis)));
        return Selection.box(origin, Shape.of(lengths));
    }

    /** The box around a mapping's target. */
    private static Selection mapped(Selection target, Shape shape) {
        List<Slice> slices = target.slices().orElse(List.of());
        boolean unlimited = slices.stream().anyMatch(Slice::isOpenEnded);
        return (unlimited ? Selection.all() : target).within(shape).bounds();
    }

    private static void read(Dataset dataset, Selection part, MemorySegment buffer) {
        if (dataset.type().isViewable()) {
            dataset.read(part, View.of(buffer, dataset.type(), part.shape()));
        } else {
            follow(dataset.select(part).readValues());
        }
    }

    /** Throws for a reference that leads nowhere. */
    private static void follow(@Nullable Object value) {
        switch (value) {
            case Reference reference -> reference.node();
            case List<?> items -> items.forEach(Inspection::follow);
            case Map<?, ?> members -> members.values().forEach(Inspection::follow);
            case null, default -> {}
        }
    }
}
