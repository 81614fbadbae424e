package dev.h5slab;

import static java.util.Objects.requireNonNull;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.file.link.Edits;
import dev.h5slab.internal.file.link.Paths;
import dev.h5slab.internal.lib.H5O;
import dev.h5slab.internal.lib.H5Z;
import dev.h5slab.internal.store.Pointer;
import dev.h5slab.space.Selection;
import dev.h5slab.storage.Link;
import dev.h5slab.type.ArrayType;
import dev.h5slab.type.AtomicType;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.ReferenceType;
import dev.h5slab.type.SequenceType;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Copies objects. Between files libhdf5 leaves references null or dangling, so they are rewritten here. */
final class Copying {
    /** A dataset or an attribute whose elements hold references. */
    private record Holder(Node node, @Nullable String attribute, List<@Nullable Object> values) {}

    private Copying() {}

    static Node copy(Node source, Group parent, String path) {
        parent.handle.checkWritable();
        source.handle.run(_ -> Edits.checkCopyable(source.handle));
        source.handle.run(_ -> source.handle.file().deferredAttributes().writeAll());
        boolean sameFile = source.handle.file().isSameFile(parent.handle.file());
        List<Node> originals = sameFile ? List.of() : withAllBelow(source);
        List<Holder> holders = holders(originals);
        Set<Node> copied = Set.copyOf(originals);
        for (Holder holder : holders) {
            retarget(holder.values(), reference -> {
                if (!copied.contains(reference.node())) {
                    throw holder.node()
                            .handle
                            .located(new Hdf5Exception(
                                    Hdf5Exception.Kind.UNSUPPORTED,
                                    "It holds a reference to "
                                            + reference.node().path()
                                            + ", which would be lost; copy a group that contains both"));
                }
                return reference;
            });
        }
        Node copy = Node.of(parent.handle.locked(() -> {
            H5Z.lendAll();
            source.handle.file().releaseAll();
            long original = source.handle.open().id();
            Paths.Slot slot = Paths.freeSlot(parent.handle, path);
            H5O.copy(original, slot.groupId(), slot.name());
            return Edits.created(slot);
        }));
        if (!holders.isEmpty()) {
            restore(holders, copiesOf(source, copy));
        }
        return copy;
    }

    private static List<Node> withAllBelow(Node top) {
        return Stream.concat(Stream.of(top), top instanceof Group group ? group.walk() : Stream.empty())
                .toList();
    }

    private static Map<Node, Node> copiesOf(Node source, Node copy) {
        var copies = new HashMap<Node, Node>(Map.of(source, copy));
        var pending = new ArrayDeque<Node>(List.of(source));
        while (!pending.isEmpty()) {
            if (pending.pop() instanceof Group group && copies.get(group) instanceof Group twin) {
                for (Link link : group.links()) {
                    Node child = link instanceof Link.Hard ? group.node(link.name()) : null;
                    if (child != null && copies.putIfAbsent(child, twin.node(link.name())) == null) {
                        pending.push(child);
                    }
                }
            }
        }
        return copies;
    }

    private static List<Holder> holders(List<Node> nodes) {
        var holders = new ArrayList<Holder>();
        for (Node node : nodes) {
            if (node instanceof Dataset dataset && hasReferences(dataset.type())) {
                holders.add(new Holder(node, null, dataset.readValues()));
            }
            for (Attribute attribute : node.attributes().list()) {
                if (hasReferences(attribute.type())) {
                    holders.add(new Holder(node, attribute.name(), attribute.readValues()));
                }
            }
        }
        return holders;
    }

    private static boolean hasReferences(Datatype type) {
        return switch (type) {
            case CompoundType compound -> compound.members().stream().anyMatch(member -> hasReferences(member.type()));
            case ArrayType array -> hasReferences(array.element());
            case SequenceType sequence -> hasReferences(sequence.element());
            case AtomicType atomic -> atomic instanceof ReferenceType;
        };
    }

    private static void restore(List<Holder> holders, Map<Node, Node> copies) {
        for (Holder holder : holders) {
            List<?> values = retarget(
                    holder.values(),
                    reference -> new Reference(Pointer.to(
                            requireNonNull(copies.get(reference.node())).handle,
                            reference.region().orElse(null),
                            reference.attributeName().orElse(null))));
            Node copy = requireNonNull(copies.get(holder.node()));
            String name = holder.attribute();
            if (name == null) {
                ((Dataset) copy).writeValues(Selection.all(), values);
            } else {
                Attribute original = holder.node().attributes().get(name);
                copy.attributes().set(name, original.type(), original.shape(), values);
            }
        }
    }

    private static List<?> retarget(List<?> values, UnaryOperator<Reference> change) {
        var changed = new ArrayList<@Nullable Object>();
        values.forEach(value -> changed.add(retargetOne(value, change)));
        return changed;
    }

    private static @Nullable Object retargetOne(@Nullable Object value, UnaryOperator<Reference> change) {
        if (value instanceof Map<?, ?> members) {
            var changed = new LinkedHashMap<Object, @Nullable Object>();
            members.forEach((name, member) -> changed.put(name, retargetOne(member, change)));
            return changed;
        }
        if (value instanceof List<?> items) {
            return retarget(items, change);
        }
        return value instanceof Reference reference ? change.apply(reference) : value;
    }
}
