package dev.h5slab;

import static dev.h5slab.type.Datatype.INT32;
import static dev.h5slab.type.Datatype.STRING;

import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Filter;
import dev.h5slab.storage.Link;
import dev.h5slab.storage.Storage;
import dev.h5slab.type.ArrayType;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.FixedStringType;
import dev.h5slab.type.IntegerType;
import dev.h5slab.type.ReferenceType;
import dev.h5slab.type.SequenceType;
import dev.h5slab.type.VariableStringType;
import java.nio.ByteOrder;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Stream;

/** Fills a group with objects of every sort that refer to each other, and describes all that a copy must keep. */
final class RandomTree {
    private static final Datatype MIXED = Datatype.compound()
            .add("id", INT32)
            .add("names", Datatype.array(STRING, 2))
            .add("target", ReferenceType.OBJECT);
    private static final List<Datatype> TYPES = List.of(
            INT32,
            INT32.withOrder(ByteOrder.BIG_ENDIAN),
            Datatype.ascii(3),
            STRING,
            STRING,
            Datatype.sequence(INT32),
            Datatype.sequence(Datatype.sequence(STRING)),
            Datatype.sequence(ReferenceType.OBJECT),
            ReferenceType.OBJECT,
            ReferenceType.REGION,
            MIXED);

    private final Random random;
    private final List<Group> groups = new ArrayList<>();
    private final List<NamedType> types = new ArrayList<>();
    private final List<Node> nodes = new ArrayList<>();
    private final Dataset anchor;

    RandomTree(Group top, Random random) {
        this.random = random;
        anchor = top.write("anchor", new int[] {1, 2, 3, 4});
        groups.add(top);
        nodes.addAll(List.of(top, anchor));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    void grow(int steps) {
        for (int step = 0; step < steps; step++) {
            Group parent = pick(groups);
            String name = pick(List.of("z", "a", "é", "m")) + step;
            switch (random.nextInt(12)) {
                case 0 -> groups.add(added(parent.createGroup(name)));
                case 1 -> types.add(added(parent.createNamedType(name, pick(TYPES))));
                case 2 -> parent.createHardLink(name, pick(nodes));
                case 3 -> parent.createSoftLink(name, pick(nodes).path());
                case 4 -> parent.createExternalLink(name, "absent.h5", "/" + name);
                case 5, 6 -> addAttributes(pick(nodes), name);
                default -> addDataset(parent, name);
            }
        }
    }

    private <T extends Node> T added(T node) {
        nodes.add(node);
        return node;
    }

    private void addAttributes(Node node, String suffix) {
        for (int count = pick(List.of(1, 2, 10)); count > 0; count--) {
            Shape shape = pick(List.of(Shape.SCALAR, Shape.NULL, Shape.of(0), Shape.of(2, 2)));
            if (!types.isEmpty() && random.nextInt(4) == 0) {
                NamedType type = pick(types);
                node.attributes().set(count + suffix, type, shape, values(type.type(), shape.elementCount()));
            } else {
                Datatype type = pick(TYPES);
                node.attributes().set(count + suffix, type, shape, values(type, shape.elementCount()));
            }
        }
    }

    private void addDataset(Group parent, String name) {
        NamedType named = !types.isEmpty() && random.nextInt(3) == 0 ? pick(types) : null;
        Datatype type = named == null ? pick(TYPES) : named.type();
        Shape shape =
                pick(List.of(Shape.SCALAR, Shape.NULL, Shape.of(0), Shape.of(7), Shape.of(5, 4), Shape.of(3, 2, 5)));
        Storage storage = pick(List.of(Storage.contiguous(), Storage.compact()));
        if (shape.rank() > 0 && random.nextInt(3) > 0) {
            storage = Storage.chunked(random.longs(shape.rank(), 1, 5).toArray());
            storage = pick(List.of(storage, storage.shuffle().deflate(1), storage.filter(Filter.zstd(1))));
            storage = shape.elementCount() == 0 || random.nextBoolean()
                    ? storage.unlimited(random.nextInt(shape.rank()))
                    : storage;
        }
        if (random.nextInt(3) == 0) {
            // An earlier object than any that has a fill value of its own.
            Object fill = value(type, List.of(anchor));
            storage = fill == null ? storage : storage.withFill(fill);
        }
        Dataset dataset = added(
                named == null
                        ? parent.createDataset(name, type, shape, storage)
                        : parent.createDataset(name, named, shape, storage));
        if (shape.elementCount() > 0 && random.nextInt(5) > 0) {
            Selection part = shape.rank() == 0 || random.nextBoolean()
                    ? Selection.all()
                    : Selection.along(0, Slice.from(random.nextLong(shape.length(0))));
            dataset.writeValues(part, values(type, part.within(shape).elementCount()));
        }
    }

    private List<Object> values(Datatype type, long count) {
        return Stream.generate(() -> value(type, nodes)).limit(count).toList();
    }

    private Object value(Datatype type, List<Node> targets) {
        return switch (type) {
            case IntegerType _ -> random.nextInt();
            case FixedStringType _ -> "s" + random.nextInt(100);
            case VariableStringType _ -> "ü".repeat(random.nextInt(4));
            case SequenceType sequence ->
                Stream.generate(() -> value(sequence.element(), targets))
                        .limit(random.nextInt(3))
                        .toList();
            case ArrayType array -> List.of(value(array.element(), targets), value(array.element(), targets));
            case CompoundType compound -> {
                var members = new LinkedHashMap<String, Object>();
                compound.members().forEach(member -> members.put(member.name(), value(member.type(), targets)));
                yield members;
            }
            case ReferenceType _ when random.nextInt(5) == 0 -> null;
            case ReferenceType kind
            when kind == ReferenceType.OBJECT -> pick(targets).reference();
            default -> anchor.reference(pick(List.of(Selection.indexes(3, 0, 3), Selection.of(Slice.range(1, 3)))));
        };
    }

    /** Numbers the objects below a node in the order of their links. */
    static Map<Node, Integer> numbered(Node top) {
        var numbers = new LinkedHashMap<Node, Integer>();
        var pending = new ArrayDeque<>(List.of(top));
        while (!pending.isEmpty()) {
            Node node = pending.remove();
            if (numbers.putIfAbsent(node, numbers.size()) == null && node instanceof Group group) {
                group.links().stream()
                        .filter(Link.Hard.class::isInstance)
                        .forEach(link -> pending.add(group.node(link.name())));
            }
        }
        return numbers;
    }

    /** Returns one line for each object, link and attribute. References are given as the numbers of {@code targets}. */
    static List<String> describe(Node top, Map<Node, Integer> targets) {
        return describe(top, targets, true);
    }

    /** Without {@code withStorage} it leaves out the layout, the filters and which chunks are stored. */
    static List<String> describe(Node top, Map<Node, Integer> targets, boolean withStorage) {
        Map<Node, Integer> numbers = numbered(top);
        var lines = new ArrayList<String>();
        for (Node node : numbers.keySet()) {
            switch (node) {
                case Group group ->
                    group.links()
                            .forEach(link -> lines.add(link + " "
                                    + (link instanceof Link.Hard ? numbers.get(group.node(link.name())) : "")));
                case NamedType type -> lines.add(type.type().toString());
                case Dataset data -> {
                    Storage storage = data.storage();
                    lines.add((withStorage ? storage : "") + " " + data.maxShape() + " "
                            + text(storage.fill().orElse(null), targets) + " "
                            + data.namedType().map(numbers::get) + " " + contents(data, targets));
                    if (withStorage && storage.layout() == Storage.Layout.CHUNKED) {
                        data.storedChunks().forEach(chunk -> lines.add(Arrays.toString(chunk.origin())));
                    } else if (withStorage) {
                        lines.add("stored: " + data.storedBytes());
                    }
                }
            }
            for (Attribute attribute : node.attributes().list()) {
                lines.add(attribute.name() + " " + attribute.namedType().map(numbers::get) + " "
                        + contents(attribute, targets));
            }
        }
        return lines;
    }

    private static String contents(Contents contents, Map<Node, Integer> targets) {
        return contents.type() + " " + contents.shape() + " " + text(contents.readValues(), targets);
    }

    private static String text(Object value, Map<Node, Integer> targets) {
        return switch (value) {
            case null -> "null";
            case Reference reference -> "#" + targets.get(reference.node()) + reference.region();
            case List<?> items ->
                items.stream().map(item -> text(item, targets)).toList().toString();
            case Map<?, ?> members -> text(new ArrayList<>(members.values()), targets);
            default -> "'" + value + "'";
        };
    }
}
