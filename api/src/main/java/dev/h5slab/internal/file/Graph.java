package dev.h5slab.internal.file;

import static java.util.Objects.requireNonNull;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.lib.H5L;
import dev.h5slab.internal.lib.H5O;
import dev.h5slab.internal.lib.Id;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;

/** Questions about a file's hard links, answered by address with no id left open. Needs the library's lock. */
final class Graph {
    private Graph() {}

    /** Finds the first trail, depth first, to each object at or below {@code start}. It passes over damaged ones. */
    static Map<Long, Trail> below(long file, Trail start, Consumer<H5O.Info> visitor) {
        var found = new HashMap<Long, Trail>();
        var pending = new ArrayDeque<>(List.of(start));
        while (!pending.isEmpty()) {
            Trail trail = pending.pop();
            if (found.putIfAbsent(trail.address, trail) == null) {
                for (H5L.Entry link : links(file, trail.address, visitor).reversed()) {
                    if (link.isHard()) {
                        pending.push(new Trail(trail, link.name(), link.value()));
                    }
                }
            }
        }
        return found;
    }

    private static List<H5L.Entry> links(long file, long address, Consumer<H5O.Info> visitor) {
        try (Id object = new Id(H5O.open(file, address))) {
            H5O.Info info = H5O.info(object.value(), ".");
            visitor.accept(info);
            return info.kind() == H5O.Kind.GROUP ? H5L.list(object.value()) : List.of();
        } catch (Hdf5Exception unreadable) {
            return List.of();
        }
    }

    /** Tells whether each link of a trail is still in place. */
    static boolean holds(long file, Trail trail) {
        for (Trail step : trail.steps()) {
            try (Id group = new Id(H5O.open(file, requireNonNull(step.parent).address))) {
                H5L.Entry link = H5L.find(group.value(), step.name);
                if (link == null || !link.isHard() || link.value() != step.address) {
                    return false;
                }
            }
        }
        return true;
    }
}
