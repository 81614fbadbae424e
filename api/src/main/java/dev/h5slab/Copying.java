package dev.h5slab;

import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.store.copy.TreeCopy;

/** Copies objects, and attaches the copies to the scales that their originals have. */
final class Copying {
    private Copying() {}

    static Node copy(Node source, Group parent, String path) {
        TreeCopy.Result result = TreeCopy.copy(source.handle, parent.handle, path);
        try {
            for (ObjectHandle user : result.scaleUsers()) {
                var dataset = new Dataset(user);
                Scales.change(dataset, () -> Scales.listAsUser(dataset));
            }
        } catch (RuntimeException failure) {
            parent.delete(path);
            throw failure;
        }
        return Node.of(result.copy());
    }
}
