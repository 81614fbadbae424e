package dev.h5slab.internal.file;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A chain of hard links from the root. Children share their parent's, so depth costs no more than breadth. */
final class Trail {
    final @Nullable Trail parent;
    final String name;
    final long address;
    final int depth;

    Trail(@Nullable Trail parent, String name, long address) {
        this.parent = parent;
        this.name = name;
        this.address = address;
        this.depth = parent == null ? 0 : parent.depth + 1;
    }

    /** The links below the root, outermost first. */
    Deque<Trail> steps() {
        var steps = new ArrayDeque<Trail>();
        for (Trail step = this; step.parent != null; step = step.parent) {
            steps.push(step);
        }
        return steps;
    }

    String path() {
        var path = new StringJoiner("/", "/", "");
        steps().forEach(step -> path.add(step.name));
        return path.toString();
    }
}
