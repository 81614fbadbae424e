package dev.h5slab.examples.cli;

import static java.util.Objects.requireNonNull;

import dev.h5slab.Attributes;
import dev.h5slab.Contents;
import dev.h5slab.Dataset;
import dev.h5slab.Group;
import dev.h5slab.NamedType;
import dev.h5slab.Node;
import dev.h5slab.storage.Link;
import dev.h5slab.type.Datatype;
import java.io.IOException;
import java.math.BigDecimal;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Deque;
import java.util.HashMap;
import java.util.Map;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Walks two files side by side, and prints where they differ. Soft and external links are compared, not followed. */
final class TreeDiff {
    /** Two links of one name, in groups that stand at the same place. Paths are made when they are printed. */
    private record Pair(@Nullable Pair parent, String name, Supplier<Node> a, Supplier<Node> b) {
        String path() {
            var names = new ArrayDeque<String>();
            for (Pair step = this; step != null; step = step.parent) {
                names.push(step.name);
            }
            String path = String.join("/", names);
            return path.isEmpty() ? "/" : path;
        }
    }

    private interface Step {
        void run() throws IOException;
    }

    private final Output output;
    private final ValueDiff values;
    // Groups may nest deeper than the Java stack allows.
    private final Deque<Pair> pending = new ArrayDeque<>();
    private final Map<Node, Pair> seenInA = new HashMap<>();
    private final Map<Node, Pair> seenInB = new HashMap<>();
    private boolean differs;
    private boolean complete = true;

    TreeDiff(Output output, BigDecimal tolerance) {
        this.output = output;
        this.values = new ValueDiff(tolerance, output.progress(), this::compareUnnamed);
    }

    boolean differs() {
        return differs;
    }

    /** Tells whether every object could be compared. */
    boolean isComplete() {
        return complete;
    }

    void compare(Group a, Group b, String path) throws IOException {
        boolean inA = a.contains(path);
        if (inA != b.contains(path)) {
            report(path, "only in " + (inA ? "A" : "B"));
            return;
        }
        Node topOfA = a.node(path);
        Node topOfB = b.node(path);
        pending.push(new Pair(null, path, () -> topOfA, () -> topOfB));
        while (!pending.isEmpty()) {
            Pair pair = pending.pop();
            attempt(pair::path, () -> compare(pair, pair.a().get(), pair.b().get()));
        }
    }

    /** Objects that only references lead to, as Julia's JLD2 writes them, have no path by which to be told apart. */
    private void compareUnnamed(Node a, Node b) {
        pending.addLast(new Pair(null, References.NO_NAME, () -> a, () -> b));
    }

    private void attempt(Supplier<String> place, Step step) throws IOException {
        try {
            step.run();
        } catch (RuntimeException failure) {
            output.line(place.get() + ": cannot be compared: " + Failures.reason(failure));
            complete = false;
        }
    }

    private void report(String place, String difference) throws IOException {
        output.line(place + ": " + difference);
        differs = true;
    }

    private void compare(Pair pair, Node a, Node b) throws IOException {
        Pair earlierInA = seenInA.putIfAbsent(a, pair);
        Pair earlierInB = seenInB.putIfAbsent(b, pair);
        if (earlierInA != null || earlierInB != null) {
            if (earlierInA == null || earlierInB == null || !earlierInA.path().equals(earlierInB.path())) {
                Pair earlier = requireNonNull(earlierInA != null ? earlierInA : earlierInB);
                report(
                        pair.path(),
                        "the same object as " + earlier.path() + " only in " + (earlierInA != null ? "A" : "B"));
            }
            return;
        }
        if (!kind(a).equals(kind(b))) {
            report(pair.path(), "a " + kind(a) + " in A, a " + kind(b) + " in B");
            return;
        }
        attempt(pair::path, () -> attributes(pair, a.attributes(), b.attributes()));
        switch (a) {
            case Group group -> links(pair, group, (Group) b);
            case Dataset dataset -> contents(pair::path, dataset, (Dataset) b);
            case NamedType named -> types(pair::path, named.type(), ((NamedType) b).type());
        }
    }

    private static String kind(Node node) {
        return switch (node) {
            case Group _ -> "group";
            case Dataset _ -> "dataset";
            case NamedType _ -> "datatype";
        };
    }

    private static SortedSet<String> union(Collection<String> a, Collection<String> b) {
        var names = new TreeSet<>(Listing.BY_NAME);
        names.addAll(a);
        names.addAll(b);
        return names;
    }

    private void attributes(Pair pair, Attributes a, Attributes b) throws IOException {
        for (String name : union(a.names(), b.names())) {
            Supplier<String> place = () -> pair.path() + "@" + name;
            if (a.contains(name) && b.contains(name)) {
                attempt(place, () -> contents(place, a.get(name), b.get(name)));
            } else {
                report(place.get(), "only in " + (a.contains(name) ? "A" : "B"));
            }
        }
    }

    private void links(Pair pair, Group a, Group b) throws IOException {
        Map<String, Link> inA = a.links().stream().collect(Collectors.toMap(Link::name, link -> link));
        Map<String, Link> inB = b.links().stream().collect(Collectors.toMap(Link::name, link -> link));
        var children = new ArrayList<Pair>();
        for (String name : union(inA.keySet(), inB.keySet())) {
            var child = new Pair(pair, name, () -> a.node(name), () -> b.node(name));
            Link one = inA.get(name);
            Link other = inB.get(name);
            if (one == null || other == null) {
                report(child.path(), "only in " + (one != null ? "A" : "B"));
            } else if (!one.equals(other)) {
                report(child.path(), describe(one) + " in A, " + describe(other) + " in B");
            } else if (one instanceof Link.Hard) {
                children.add(child);
            } else if (one instanceof Link.Other) {
                output.line(child.path() + ": cannot be compared: it is " + describe(one));
                complete = false;
            }
        }
        children.reversed().forEach(pending::push);
    }

    private static String describe(Link link) {
        return switch (link) {
            case Link.Hard _ -> "an object";
            case Link.Soft soft -> "a link to " + soft.path();
            case Link.External external -> "a link to " + external.file() + ":" + external.path();
            case Link.Other other -> "a link of the user-defined class " + other.linkClass();
        };
    }

    /** Padding counts as storage. */
    private void types(Supplier<String> place, Datatype a, Datatype b) throws IOException {
        if (!a.packed().equals(b.packed())) {
            report(place.get(), "the type is " + a + " in A, " + b + " in B");
        }
    }

    private void contents(Supplier<String> place, Contents a, Contents b) throws IOException {
        types(place, a.type(), b.type());
        if (!a.shape().equals(b.shape())) {
            report(place.get(), "the shape is " + a.shape() + " in A, " + b.shape() + " in B");
            return;
        }
        for (String difference : values.compare(a, b, place)) {
            report(place.get(), difference);
        }
    }
}
