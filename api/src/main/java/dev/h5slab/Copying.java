package dev.h5slab;

import static java.util.Objects.requireNonNull;

import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.memory.Buffer;
import dev.h5slab.internal.store.StoredDataset;
import dev.h5slab.internal.store.copy.Repack;
import dev.h5slab.internal.store.copy.TreeCopy;
import dev.h5slab.internal.transfer.Transfers;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.TransferOptions;
import dev.h5slab.type.Datatype;
import dev.h5slab.view.View;
import java.nio.file.CopyOption;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.function.Function;

/** What copies need from the layers above their own: scales, and transfers for elements that get new storage. */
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

    static void repack(
            Hdf5File source, Path target, Function<? super Dataset, Storage> storage, CopyOption... options) {
        for (CopyOption option : options) {
            if (option != StandardCopyOption.REPLACE_EXISTING) {
                throw new IllegalArgumentException("Repacking takes no option but REPLACE_EXISTING, not " + option);
            }
        }
        // The file's listener hears of the whole, and a route that it forces may suit only the old storage.
        TransferOptions given = source.options().transfer();
        TransferOptions threads = TransferOptions.defaults().withParallelism(given.parallelism());
        TransferOptions parts = given.executor().map(threads::withExecutor).orElse(threads);
        new Repack(
                        source.handle.file(),
                        target,
                        dataset -> requireNonNull(storage.apply(new Dataset(dataset))),
                        (from, to, box) -> move(from, to, box, parts))
                .run(source.userBlock(), options.length > 0);
    }

    private static void move(StoredDataset from, StoredDataset to, Selection box, TransferOptions options) {
        Datatype type = from.info().type();
        if (!type.isViewable()) {
            List<?> values = Transfers.readValues(from, box, type, options, Reference.WRAPPER);
            Transfers.writeValues(to, box, type, values, options, Reference.WRAPPER);
            return;
        }
        Shape shape = box.within(from.info().shape()).shape();
        try (Buffer buffer = Buffer.take(shape.elementCount() * type.size())) {
            if (from.info().hasGaps()) {
                buffer.segment().fill((byte) 0);
            }
            List<View> view = List.of(View.of(buffer.segment(), type, shape));
            Transfers.read(from, box, view, options);
            Transfers.write(to, box, view, options);
        }
    }
}
