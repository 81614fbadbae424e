package dev.h5slab.bench;

import static dev.h5slab.space.Slice.at;
import static dev.h5slab.space.Slice.range;
import static dev.h5slab.type.Datatype.INT32;
import static java.util.Objects.requireNonNull;

import dev.h5slab.Appender;
import dev.h5slab.Attributes;
import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.Node;
import dev.h5slab.Scan;
import dev.h5slab.Tree;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.RawChunk;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.VirtualSource;
import dev.h5slab.table.Table;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.IntConsumer;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** The public operations that a program repeats, or gives many things at once, each with a usual count. */
final class Operations {
    record Operation(String name, int usualCount, Setup setup) {}

    /** Prepares a new file, and returns what is timed. */
    interface Setup {
        Runnable prepare(Hdf5File file, int count);
    }

    private record Row(long id, double value) {}

    private static final View ONE = View.of(new int[] {1});

    private final List<Operation> all = new ArrayList<>();

    private Operations() {}

    static List<Operation> all() {
        var operations = new Operations();
        operations.links();
        operations.attributes();
        operations.selections();
        operations.elements();
        operations.typesAndTables();
        return operations.all;
    }

    private void add(String name, int usualCount, Setup setup) {
        all.add(new Operation(name, usualCount, setup));
    }

    private void links() {
        add("Creating groups", 500, (file, n) -> each(n, i -> file.createGroup("g" + i)));
        add("Creating datasets", 500, (file, n) -> () -> datasets(file, n));
        add(
                "Creating hard and soft links",
                500,
                (file, n) -> each(n, i -> {
                    file.createHardLink("h" + i, file);
                    file.createSoftLink("s" + i, "/");
                }));
        add(
                "Writing a tree",
                500,
                (file, n) ->
                        () -> Tree.of(list(n, i -> Tree.dataset("d" + i, i))).writeTo(file));
        withDatasets(
                "Looking up datasets",
                (file, nodes) ->
                        each(nodes.size(), i -> file.dataset("in/d" + i).shape()));
        withDatasets("Listing links", (file, _) -> () -> file.group("in").links());
        withDatasets("Walking", (file, _) -> () -> file.walk().forEach(Node::path));
        withDatasets(
                "Moving links, then asking each path",
                (file, nodes) -> each(nodes.size(), i -> {
                    file.move("in/d" + i, "out/d" + i);
                    nodes.get(i).path();
                }));
        withDatasets("Moving a group, then asking each path", (file, nodes) -> () -> {
            file.move("in", "out");
            nodes.forEach(Node::path);
        });
        withDatasets(
                "Deleting links whose nodes are in use",
                (file, nodes) -> each(nodes.size(), i -> file.delete("in/d" + i)));
        withDatasets("Deleting a group whose nodes are in use", (file, _) -> () -> file.delete("in"));
        withDatasets(
                "Copying datasets", (file, nodes) -> each(nodes.size(), i -> file.copy(nodes.get(i), "out/d" + i)));
        withDatasets("Copying a group", (file, _) -> () -> file.copy(file.group("in"), "out"));
        withDatasets("Following references", (file, nodes) -> {
            Dataset references =
                    file.write("references", nodes.stream().map(Node::reference).toList());
            return () -> Stream.of(references.readReferences())
                    .forEach(each -> requireNonNull(each).node().path());
        });
        withDatasets("Attaching one scale", (file, nodes) -> {
            Dataset scale = scale(file);
            return () -> nodes.forEach(node -> node.axis(0).attach(scale));
        });
        withDatasets("Detaching one scale", (file, nodes) -> {
            Dataset scale = scale(file);
            nodes.forEach(node -> node.axis(0).attach(scale));
            return () -> nodes.forEach(node -> node.axis(0).detach(scale));
        });
    }

    private interface DatasetsSetup {
        Runnable prepare(Hdf5File file, List<Dataset> nodes);
    }

    private void withDatasets(String name, DatasetsSetup setup) {
        add(name, 300, (file, n) -> {
            List<Dataset> nodes = datasets(file, n);
            Runnable timed = setup.prepare(file, nodes);
            return () -> {
                try {
                    timed.run();
                } finally {
                    Reference.reachabilityFence(nodes);
                }
            };
        });
    }

    private void attributes() {
        add("Setting attributes", 300, (file, n) -> () -> attributes(file, n));
        add("Getting attributes", 300, (file, n) -> {
            Attributes attributes = attributes(file, n);
            return each(n, i -> attributes.get("a" + i).readLong());
        });
        add("Reading all attributes", 300, (file, n) -> attributes(file, n)::toMap);
        add("Replacing and deleting attributes", 300, (file, n) -> {
            Attributes attributes = attributes(file, n);
            return each(n, i -> {
                attributes.set("a" + i, "text");
                attributes.delete("a" + i);
            });
        });
    }

    private void selections() {
        add(
                "A union of ranges",
                500,
                (_, n) -> () -> union(n, i -> Selection.of(range(8L * i, 8L * i + 1 + i % 5)))
                        .elementCount());
        add("A union of boxes", 500, (_, n) -> () -> boxes(n).elementCount());
        add("Intersecting and subtracting unions", 500, (_, n) -> {
            Selection boxes = boxes(n);
            Selection rows = union(n, i -> Selection.of(at(3L * i + i % 2), range(0, 5)));
            return () -> boxes.minus(boxes.intersect(rows)).elementCount();
        });
        add("Reading a union", 500, (file, n) -> {
            Dataset dataset =
                    file.write("d", new int[3 * n][12], Storage.chunked(2, 12).deflate(1));
            Selection boxes = boxes(n);
            return () -> dataset.select(boxes).readInts();
        });
        add("Appending raw chunks", 1000, (file, n) -> {
            Dataset dataset = file.write("d", new int[2], Storage.chunked(2).unlimited(0));
            var chunk = new RawChunk(MemorySegment.ofArray(new int[2]), 0);
            return each(n, _ -> dataset.appendChunk(chunk));
        });
        add("Listing stored chunks", 2000, (file, n) -> file.write("d", new int[n], Storage.chunked(1))::storedChunks);
        add("Reading points", 5000, (file, n) -> {
            Dataset dataset = file.write("d", new int[n], Storage.chunked(16).deflate(1));
            long[] indexes = new SplittableRandom(5).longs(n, 0, n).toArray();
            return () -> dataset.select(Selection.indexes(indexes)).readInts();
        });
    }

    private void elements() {
        Storage growing = Storage.chunked(1).unlimited(0).deflate(1);
        add("Resizing and writing one element", 500, (file, n) -> {
            Dataset dataset = file.createDataset("d", INT32, Shape.of(0), growing);
            return each(n, i -> {
                dataset.resize(Shape.of(i + 1L));
                dataset.write(Selection.of(at(i)), ONE);
            });
        });
        add("Shrinking by one chunk", 300, (file, n) -> {
            Dataset dataset = file.write("d", new int[n], growing);
            return each(n, i -> dataset.resize(Shape.of(n - i - 1L)));
        });
        add("Appending and flushing", 300, (file, n) -> {
            Appender<View> appender =
                    file.createDataset("d", INT32, Shape.of(0), growing).appender();
            return each(n, _ -> {
                appender.append(ONE);
                appender.flush();
            });
        });
        add("Opening and closing appenders", 100, (file, n) -> {
            List<Dataset> nodes = list(n, i -> file.write("d" + i, ONE, growing));
            return each(n, i -> nodes.get(i).appender().close());
        });
        add("Reading and writing raw chunks", 500, (file, n) -> {
            Dataset dataset = file.write("d", new int[n], growing);
            return each(n, i -> {
                try (var arena = Arena.ofConfined()) {
                    dataset.writeChunk(
                            new long[] {i},
                            dataset.readChunk(new long[] {i}, arena).orElseThrow());
                }
            });
        });
        add("Appending raw chunks, then listing them", 500, (file, n) -> {
            RawChunk chunk = file.write("one", ONE, growing)
                    .readChunk(new long[1], Arena.ofAuto())
                    .orElseThrow();
            Dataset dataset = file.createDataset("d", INT32, Shape.of(0), growing);
            return () -> {
                each(n, _ -> dataset.appendChunk(chunk)).run();
                dataset.storedChunks();
            };
        });
        withDatasets(
                "Stacking datasets",
                (file, nodes) -> () -> file.stack("stack", 0, nodes).readInts());
        add("Scanning small batches", 500, (file, n) -> {
            Scan scan = file.write("d", new int[n], growing).scan().withBatchRows(1);
            return () -> scan.forEach(Scan.Batch::size);
        });
        add(
                "Writing and reading strings",
                10_000,
                (file, n) -> () -> file.write("d", list(n, i -> "s" + i)).readStrings());
        add("Creating a virtual dataset", 300, (file, n) -> () -> virtual(file, n));
        add("Reading each source of a virtual dataset", 100, (file, n) -> {
            datasets(file, n);
            Dataset virtual = virtual(file, n);
            return each(n, i -> virtual.select(at(i)).readInts());
        });
    }

    private void typesAndTables() {
        add("Members of a compound", 100, (file, n) -> () -> {
            CompoundType type = Datatype.compound();
            for (int i = 0; i < n; i++) {
                type = type.add("m" + i, INT32);
            }
            file.createDataset("d", type, Shape.of(2)).readValues();
        });
        add("Members of an enum", 200, (file, n) -> () -> {
            List<String> names = list(n, i -> "m" + i);
            Dataset dataset = file.createDataset("d", EnumType.of(INT32, names.toArray(String[]::new)), Shape.of(n));
            dataset.writeValues(Selection.all(), names);
            dataset.readStrings();
        });
        add("Getting, setting and searching rows", 100, (file, n) -> {
            Table<Row> table =
                    Table.create(file, "d", Row.class, Storage.chunked(64).unlimited(0));
            try (Appender<Row> appender = table.appender()) {
                each(n, i -> appender.append(new Row(i, i))).run();
            }
            return each(n, i -> table.set(table.search("id", i).start(), table.get(i)));
        });
    }

    private static List<Dataset> datasets(Hdf5File file, int count) {
        return list(count, i -> file.write("in/d" + i, ONE));
    }

    private static Attributes attributes(Hdf5File file, int count) {
        each(count, i -> file.attributes().set("a" + i, i)).run();
        return file.attributes();
    }

    private static Dataset scale(Hdf5File file) {
        Dataset scale = file.write("scale", ONE);
        scale.makeScale("scale");
        return scale;
    }

    private static Dataset virtual(Hdf5File file, int count) {
        List<VirtualSource> sources =
                list(count, i -> new VirtualSource(".", "/in/d" + i, Selection.all(), Selection.of(range(i, i + 1L))));
        return file.createDataset("virtual", INT32, Shape.of(count), Storage.virtual(sources));
    }

    private static Selection boxes(int count) {
        return union(count, i -> Selection.of(range(3L * i, 3L * i + 2), range(i % 7, i % 7 + 4)));
    }

    private static Selection union(int count, IntFunction<Selection> part) {
        return IntStream.range(0, count).mapToObj(part).reduce(Selection::union).orElseThrow();
    }

    private static <T> List<T> list(int count, IntFunction<T> element) {
        return IntStream.range(0, count).mapToObj(element).toList();
    }

    private static Runnable each(int count, IntConsumer action) {
        return () -> IntStream.range(0, count).forEach(action);
    }
}
