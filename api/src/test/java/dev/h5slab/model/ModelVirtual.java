package dev.h5slab.model;

import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Storage;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** What a virtual dataset should show. It holds no values: each element is looked up by the definition when asked. */
final class ModelVirtual extends ModelDataset {
    /** Pairs two selections element by element, in row-major order. Its source is whatever has that path now. */
    record Mapping(ModelFile file, String path, List<Slice> selection, List<Slice> target) {
        Optional<ModelDataset> source() {
            return file.find(path).map(ModelFile.Place::dataset);
        }
    }

    /** One element of another dataset. */
    record Cell(ModelDataset dataset, int index) {}

    /** Gives the mappings as they are now, since those of an unlimited dataset depend on its sources. */
    private final Supplier<List<Mapping>> mappings;

    private int seriesLength;

    ModelVirtual(long id, Element element, Shape shape, Storage storage, Supplier<List<Mapping>> mappings) {
        super(id, element, shape, storage);
        this.mappings = mappings;
    }

    /** Tells whether this is a numbered series that has fewer sources than when this was last asked. */
    boolean hasLostSources() {
        int before = seriesLength;
        seriesLength = storage.virtualSources().stream()
                        .anyMatch(source -> source.path().contains("%b"))
                ? mappings.get().size()
                : 0;
        return seriesLength < before;
    }

    boolean isUnlimited() {
        return maxShape.length(0) == Shape.UNLIMITED;
    }

    @Override
    Shape shape() {
        return isUnlimited()
                ? super.shape()
                        .withLength(
                                0,
                                mappings.get().stream()
                                        .mapToLong(mapping ->
                                                mapping.target().getFirst().end())
                                        .max()
                                        .orElse(0))
                : super.shape();
    }

    /** Returns the cell of each mapping that covers an element, in order. It is empty where that does not exist. */
    List<Optional<Cell>> cells(int index) {
        long[] at = Part.coordinates(shape(), index);
        var cells = new ArrayList<Optional<Cell>>();
        for (Mapping mapping : mappings.get()) {
            int position = Part.position(mapping.target(), at);
            if (position >= 0) {
                cells.add(mapping.source()
                        .map(source -> new Cell(
                                source, Part.index(source.shape(), Part.element(mapping.selection(), position))))
                        .filter(cell -> cell.index() >= 0));
            }
        }
        return cells;
    }

    /** The last mapping that has the element decides. */
    private Optional<Cell> cell(int index) {
        return cells(index).reversed().stream().flatMap(Optional::stream).findFirst();
    }

    @Override
    Object get(int index) {
        return cell(index)
                .map(cell -> element.convert(cell.dataset().get(cell.index())))
                .orElse(fill);
    }

    @Override
    void set(int index, Object value) {
        Cell cell = cell(index).orElseThrow();
        cell.dataset().set(cell.index(), cell.dataset().element.convert(value));
    }

    @Override
    ModelNode copyContents(long newId, long salt, Map<ModelNode, ModelNode> copies) {
        return new ModelVirtual(newId, element, super.shape(), storage, mappings);
    }
}
