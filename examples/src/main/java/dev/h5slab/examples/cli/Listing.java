package dev.h5slab.examples.cli;

import dev.h5slab.Group;
import dev.h5slab.Node;
import dev.h5slab.storage.Link;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Comparator;
import java.util.Deque;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Visits the root and every link of a file, depth first, with names in the order of their UTF-8 bytes. Unlike
 * {@link Group#walk}, it shows each link rather than each object, and what could not be opened.
 */
final class Listing {
    /**
     * One link, or the root.
     *
     * @param depth 0 for the root
     * @param node what a hard link leads to, if it opened
     * @param repeated whether this is a group that was entered under another path
     * @param error why the object did not open, or a group's links could not be listed
     */
    record Entry(
            String path,
            int depth,
            Link link,
            @Nullable Node node,
            boolean repeated,
            @Nullable String error) {}

    @FunctionalInterface
    interface Visitor {
        void visit(Entry entry) throws IOException;
    }

    private record Level(Group group, int pathLength, Iterator<Link> links) {}

    /** Code points sort as their UTF-8 bytes do; Java's chars do not. */
    private static final Comparator<Link> BY_NAME =
            Comparator.comparing(link -> link.name().codePoints().toArray(), Arrays::compare);

    // Groups may nest deeper than the Java stack allows, and a path for each level would take quadratic memory.
    private final Deque<Level> levels = new ArrayDeque<>();
    private final StringBuilder path = new StringBuilder();
    private final Set<Group> entered = new HashSet<>();

    private Listing() {}

    static void visit(Group root, Visitor visitor) throws IOException {
        var listing = new Listing();
        visitor.visit(listing.entry(root, new Link.Hard("/")));
        while (!listing.levels.isEmpty()) {
            Level level = listing.levels.getLast();
            if (level.links().hasNext()) {
                Link link = level.links().next();
                listing.path.setLength(level.pathLength());
                listing.path.append('/').append(link.name());
                visitor.visit(listing.entry(level.group(), link));
            } else {
                listing.levels.removeLast();
            }
        }
    }

    private Entry entry(Group parent, Link link) {
        int depth = levels.size();
        Node node = null;
        boolean repeated = false;
        String error = null;
        try {
            node = link instanceof Link.Hard ? parent.node(link.name()) : null;
            if (node instanceof Group group) {
                repeated = !entered.add(group);
                if (!repeated) {
                    List<Link> links = group.links().stream().sorted(BY_NAME).toList();
                    levels.addLast(new Level(group, path.length(), links.iterator()));
                }
            }
        } catch (RuntimeException failure) {
            error = Failures.reason(failure);
        }
        return new Entry(depth == 0 ? "/" : path.toString(), depth, link, node, repeated, error);
    }
}
