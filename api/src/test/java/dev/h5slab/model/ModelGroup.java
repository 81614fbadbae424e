package dev.h5slab.model;

import java.util.Map;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** What a group should hold. */
final class ModelGroup extends ModelNode {
    sealed interface Entry {}

    record Hard(ModelNode node) implements Entry {}

    /** A soft link, or an external one if it names a file. */
    record Symbolic(@Nullable ModelFile file, String path) implements Entry {}

    final Map<String, Entry> links = new TreeMap<>();

    ModelGroup(long id) {
        super(id);
    }

    @Override
    ModelNode copyContents(long newId, long salt, Map<ModelNode, ModelNode> copies) {
        var copy = new ModelGroup(newId);
        links.forEach((name, entry) -> copy.links.put(
                name, entry instanceof Hard hard ? new Hard(hard.node().copy(salt, copies)) : entry));
        return copy;
    }
}
