package dev.h5slab.internal.value;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.convert.Projection;
import dev.h5slab.internal.file.Mapping;
import dev.h5slab.internal.file.ObjectHandle;
import dev.h5slab.internal.file.OpenObject;
import dev.h5slab.internal.lib.H5D;
import dev.h5slab.internal.lib.H5S;
import dev.h5slab.internal.lib.Id;
import dev.h5slab.internal.lib.MetadataCache;
import dev.h5slab.internal.lib.TypeWriter;
import dev.h5slab.internal.memory.Buffer;
import dev.h5slab.internal.store.DatasetInfo;
import dev.h5slab.internal.store.StoredDataset;
import dev.h5slab.internal.transfer.Transfer;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.TransferOptions;
import dev.h5slab.type.Datatype;
import dev.h5slab.view.View;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Reads and writes a dataset's elements as Java values. */
public final class DatasetValues {
    private DatasetValues() {}

    /** Reads the members that {@code wanted} names, in their stored types. */
    public static List<@Nullable Object> read(
            ObjectHandle dataset, Selection given, Datatype wanted, TransferOptions options, Pointer.Wrapper wrapper) {
        DatasetInfo info = new StoredDataset(dataset).info();
        Selection selection = given.within(info.shape());
        Datatype type = memoryType(info, wanted);
        long count = selection.elementCount();
        var decoder = new Decoder(dataset.file(), wrapper);
        try {
            HeapLimit.checkValues(type, count);
            try (Buffer buffer = Buffer.take(count * type.size())) {
                MemorySegment memory = buffer.segment();
                if (type.isViewable()) {
                    Transfer.read(dataset, selection, List.of(View.of(memory, type, selection.shape())), options);
                    return decoder.list(type, memory, count);
                }
                return count == 0 ? List.of() : readPointers(dataset, selection, type, memory, decoder);
            }
        } catch (Hdf5Exception failure) {
            throw dataset.located(failure);
        }
    }

    private static Datatype memoryType(DatasetInfo info, Datatype wanted) {
        Datatype part = Projection.of(info.type(), wanted);
        return part.equals(info.type()) ? part : part.packed();
    }

    private static List<@Nullable Object> readPointers(
            ObjectHandle dataset, Selection selection, Datatype type, MemorySegment memory, Decoder decoder) {
        long count = selection.elementCount();
        memory.fill((byte) 0);
        return dataset.use(object -> {
            // After a failure the buffer may hold anything, so nothing in it is freed.
            move(dataset, object, selection, type, memory, false);
            try {
                Optional.ofNullable(dataset.file().mapping()).ifPresent(Mapping::checkWhole);
                return decoder.list(type, memory, count);
            } finally {
                Decoder.release(type, memory, 0, count);
            }
        });
    }

    /** Writes the members that {@code wanted} names, and leaves the others. */
    public static void write(
            ObjectHandle dataset,
            Selection given,
            Datatype wanted,
            List<?> values,
            TransferOptions options,
            Pointer.Wrapper wrapper) {
        dataset.checkWritable();
        DatasetInfo info = new StoredDataset(dataset).info();
        Selection selection = given.within(info.shape());
        Datatype type = memoryType(info, wanted);
        try (var encoder = new Encoder(dataset, wrapper)) {
            MemorySegment memory = encoder.encode(type, values, selection.elementCount());
            if (type.isViewable()) {
                Transfer.write(dataset, selection, List.of(View.of(memory, type, selection.shape())), options);
            } else if (selection.elementCount() > 0) {
                dataset.modify(object -> move(dataset, object, selection, type, memory, true));
            }
        }
    }

    private static void move(
            ObjectHandle dataset,
            OpenObject object,
            Selection selection,
            Datatype type,
            MemorySegment memory,
            boolean write) {
        DatasetInfo info = new StoredDataset(dataset).info();
        info.checkLibraryCanMove(dataset, write);
        Shape shape = selection
                .slices()
                .map(slices -> Shape.of(slices.stream().mapToLong(Slice::length).toArray()))
                .orElseGet(selection::shape);
        Id fileSpace = object.space(info.shape());
        // Checked again, since another thread may have shrunk the dataset.
        H5S.select(fileSpace, selection.within(info.shape()));
        try (Id memorySpace = H5S.create(shape);
                Id part = type.equals(info.type()) ? null : TypeWriter.write(type)) {
            long typeId = part == null ? object.type() : part.value();
            if (write) {
                MetadataCache.holdDuring(
                        dataset.file().id(),
                        type,
                        selection.elementCount(),
                        () -> H5D.write(object.id(), typeId, memorySpace, fileSpace, memory));
            } else {
                H5D.read(object.id(), typeId, memorySpace, fileSpace, memory);
            }
        } catch (Hdf5Exception failure) {
            throw info.explain(failure);
        }
    }
}
