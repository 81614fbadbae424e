package dev.h5slab;

import dev.h5slab.internal.memory.Strides;
import dev.h5slab.internal.store.DatasetFactory;
import dev.h5slab.internal.virtual.SourceName;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.VirtualSource;
import dev.h5slab.type.LogicalType;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;

/** Joins datasets along an axis, as a virtual dataset. */
final class Stacking {
    private Stacking() {}

    /** Lays the parts end to end along one of their axes or, with {@code newAxis}, gives each an index of a new one. */
    static Dataset join(Group group, String path, int axis, List<Dataset> parts, boolean newAxis) {
        if (parts.isEmpty()) {
            throw new IllegalArgumentException("There are no datasets to join");
        }
        Dataset first = parts.getFirst();
        Shape across = shapeOf(first, axis, newAxis).withLength(axis, 0);
        Hdf5File home = new Hdf5File(DatasetFactory.fileOf(group.handle, path));
        LogicalType type = first.logicalType();
        var sources = new ArrayList<VirtualSource>();
        long length = 0;
        for (Dataset part : parts) {
            Shape shape = shapeOf(part, axis, newAxis);
            if (!part.logicalType().equals(type) || !shape.withLength(axis, 0).equals(across)) {
                throw new IllegalArgumentException("Cannot join " + part + ", which holds " + part.logicalType()
                        + " in the shape " + part.shape() + ", to " + first + ", which holds " + type
                        + " in the shape " + first.shape());
            }
            sources.add(new VirtualSource(
                    SourceName.escape(nameOf(part.file(), home)),
                    SourceName.escape(part.path()),
                    // Spelled out, since libhdf5 cannot read "all" of a source that has grown since.
                    part.shape().rank() == 0 ? Selection.all() : Selection.all().within(part.shape()),
                    Selection.along(axis, Slice.range(length, length + shape.length(axis)))));
            length += shape.length(axis);
        }
        Storage storage = Storage.virtual(sources);
        Dataset joined = group.createDataset(
                path,
                first.type(),
                across.withLength(axis, length),
                first.storage().fill().map(storage::withFill).orElse(storage));
        DatasetWrites.deletingIfItFails(group, path, () -> LogicalTypes.copy(first, joined));
        return joined;
    }

    private static Shape shapeOf(Dataset part, int axis, boolean newAxis) {
        Shape shape = part.shape();
        if (shape.isNull() || axis < 0 || axis >= shape.rank() + (newAxis ? 1 : 0)) {
            throw new IllegalArgumentException(
                    part + " has the shape " + shape + ", and cannot be joined along axis " + axis);
        }
        long[] lengths = shape.toArray();
        long[] before = Arrays.copyOf(lengths, axis);
        long[] after = Arrays.copyOfRange(lengths, axis, lengths.length);
        return newAxis ? Shape.of(Strides.concat(Strides.concat(before, new long[] {1}), after)) : shape;
    }

    /** A relative name where there is one, so that the files can be moved together. */
    private static String nameOf(Hdf5File source, Hdf5File home) {
        if (source.equals(home)) {
            return ".";
        }
        Path file = source.location()
                .orElseThrow(
                        () -> new IllegalArgumentException(source + " is not on disk, so no other file can name it"));
        Path folder = home.location().map(Path::getParent).orElse(null);
        Path name = folder != null && Objects.equals(folder.getRoot(), file.getRoot()) ? folder.relativize(file) : file;
        return name.toString().replace(name.getFileSystem().getSeparator(), "/");
    }
}
