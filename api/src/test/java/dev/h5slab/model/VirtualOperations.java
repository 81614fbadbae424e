package dev.h5slab.model;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.h5slab.Dataset;
import dev.h5slab.Group;
import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.model.ModelFile.Place;
import dev.h5slab.model.ModelVirtual.Cell;
import dev.h5slab.model.ModelVirtual.Mapping;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.VirtualSource;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * Steps on virtual datasets. Their sources are matrices of numbers at /s0 to /s2 of either file, which all other steps
 * write, resize, move and delete like any dataset, and the virtual dataset at /s3.
 */
final class VirtualOperations {
    private static final int PLAIN_SOURCES = 3;
    private static final String NESTED = "s3";

    private VirtualOperations() {}

    /** Puts a new dataset in a source's place, or else another source. */
    static void replaceSource(World world, Dice dice) {
        World.Slot slot = World.Slot.atRoot(dice.of(world.files), "s" + dice.below(PLAIN_SOURCES));
        World.Slot other = World.Slot.atRoot(slot.file(), "s" + dice.below(PLAIN_SOURCES));
        var own = new Dice(dice.id());
        Map<String, ModelGroup.Entry> links = slot.file().root.links;
        if (links.containsKey(slot.name())) {
            TreeOperations.delete(world, dice, slot);
        }
        if (own.oneIn(3) && links.containsKey(other.name())) {
            world.log("move %s to %s", other, slot);
            world.handle(dice, slot.file(), true).file().move(other.path(), slot.path());
            slot.put(links.remove(other.name()));
        } else {
            Creation.create(world, own, slot, own.of(Element.NUMBERS), 2);
        }
    }

    static void create(World world, Dice dice) {
        var own = new Dice(dice.id());
        World.Slot nested = World.Slot.atRoot(dice.of(world.files), NESTED);
        if (dice.oneIn(4) && !nested.file().root.links.containsKey(NESTED)) {
            createFixed(world, own, nested, PLAIN_SOURCES);
            return;
        }
        int kind = dice.below(4);
        world.freeSlot(dice, _ -> true).ifPresent(slot -> {
            switch (kind) {
                case 0 -> createUnlimited(world, own, slot);
                case 1 -> createNumbered(world, own, slot);
                default -> createFixed(world, own, slot, PLAIN_SOURCES + 1);
            }
        });
    }

    /** Its mappings may overlap, pair selections of different shapes, and pass the edge of their source. */
    private static void createFixed(World world, Dice dice, World.Slot slot, int sources) {
        Shape shape = Shape.of(dice.between(1, 6), dice.between(1, 6));
        var mappings = new ArrayList<Mapping>();
        for (int i = dice.between(1, 4); i > 0; i--) {
            List<Slice> target = Part.slices(dice, shape);
            List<Slice> selection = (dice.oneIn(3) ? target.reversed() : target)
                    .stream()
                            .map(slice -> Slice.of(
                                    dice.oneIn(2) ? 0 : dice.below(3),
                                    dice.oneIn(4) ? 2 : 1,
                                    slice.count() * slice.block(),
                                    1))
                            .toList();
            mappings.add(new Mapping(dice.of(world.files), "/s" + dice.below(sources), selection, target));
        }
        create(
                world,
                dice,
                slot,
                shape,
                Storage.virtual(mappings.stream()
                        .map(mapping -> stored(dice, slot, mapping))
                        .toList()),
                () -> mappings);
    }

    /** Interleaves the rows of some sources, however many each has. */
    private static void createUnlimited(World world, Dice dice, World.Slot slot) {
        int count = dice.between(1, 2);
        Slice columns = Slice.range(0, dice.between(1, 3));
        var open = new ArrayList<Mapping>();
        for (int i = 0; i < count; i++) {
            open.add(new Mapping(
                    dice.of(world.files),
                    "/s" + dice.below(PLAIN_SOURCES),
                    List.of(Slice.from(0), columns),
                    List.of(Slice.from(i).step(count), columns)));
        }
        Storage storage = Storage.virtual(open.stream()
                        .map(mapping -> stored(dice, slot, mapping))
                        .toList())
                .unlimited(0);
        create(
                world,
                dice,
                slot,
                Shape.of(0, columns.length()),
                storage,
                () -> open.stream()
                        .flatMap(mapping ->
                                mapping
                                        .source()
                                        .map(source -> source.shape().length(0))
                                        .filter(rows -> rows > 0)
                                        .stream()
                                        .map(rows -> new Mapping(
                                                mapping.file(),
                                                mapping.path(),
                                                List.of(Slice.range(0, rows), columns),
                                                List.of(
                                                        Slice.of(
                                                                mapping.target()
                                                                        .getFirst()
                                                                        .start(),
                                                                count,
                                                                rows,
                                                                1),
                                                        columns))))
                        .toList());
    }

    /** Has a block of each of /s0, /s1 and so on, up to the first that is missing. */
    private static void createNumbered(World world, Dice dice, World.Slot slot) {
        ModelFile file = dice.of(world.files);
        int rows = dice.between(1, 3);
        Slice columns = Slice.range(0, dice.between(1, 3));
        List<Slice> block = List.of(Slice.range(0, rows), columns);
        var series = new Mapping(file, "/s%b", block, List.of(Slice.blocksFrom(0, rows, rows), columns));
        Storage storage = Storage.virtual(List.of(stored(dice, slot, series))).unlimited(0);
        create(
                world,
                dice,
                slot,
                Shape.of(0, columns.length()),
                storage,
                () -> IntStream.iterate(0, i -> i + 1)
                        .mapToObj(i -> new Mapping(
                                file, "/s" + i, block, List.of(Slice.range(i * rows, (i + 1) * rows), columns)))
                        .takeWhile(mapping -> mapping.source().isPresent())
                        .toList());
    }

    private static VirtualSource stored(Dice dice, World.Slot slot, Mapping mapping) {
        String file = dice.oneIn(2) && mapping.file() == slot.file()
                ? "."
                : mapping.file().name();
        return new VirtualSource(
                file,
                mapping.path(),
                Selection.of(mapping.selection().toArray(Slice[]::new)),
                Selection.of(mapping.target().toArray(Slice[]::new)));
    }

    private static void create(
            World world, Dice dice, World.Slot slot, Shape shape, Storage unfilled, Supplier<List<Mapping>> mappings) {
        Element element = dice.of(Element.NUMBERS);
        Storage storage = dice.oneIn(2) ? unfilled.withFill(element.value(dice.between(1, 255))) : unfilled;
        var model = new ModelVirtual(dice.id(), element, shape, storage, mappings);
        world.log("create %s: %s %s, virtual, fill <%s>", slot, element, shape, model.fill);
        storage.virtualSources()
                .forEach(source -> world.log(
                        "  %s from %s of %s:%s", source.target(), source.selection(), source.file(), source.path()));
        ((Group) world.node(dice, slot.parent(), true)).createDataset(slot.name(), element.type, shape, storage);
        slot.put(new ModelGroup.Hard(model));
    }

    /** An open series keeps the blocks that it has seen, so the length of one that lost a source has no one answer. */
    static void deleteBrokenSeries(World world, Dice dice) {
        List<ModelNode> broken = world.places()
                .map(Place::node)
                .distinct()
                .filter(node -> node instanceof ModelVirtual virtual && virtual.hasLostSources())
                .toList();
        for (Place group : world.places()
                .filter(place -> place.node() instanceof ModelGroup)
                .toList()) {
            new TreeMap<>(((ModelGroup) group.node()).links).forEach((name, entry) -> {
                if (entry instanceof ModelGroup.Hard hard && broken.contains(hard.node())) {
                    TreeOperations.delete(world, dice, new World.Slot(group, name));
                }
            });
        }
    }

    static void read(World world, Dice dice) {
        world.dataset(dice, ModelVirtual.class::isInstance).ifPresent(place -> DataOperations.read(world, dice, place));
    }

    /** Leaves out what the definition does not settle: an element with two mappings, or two with one source. */
    static void write(World world, Dice dice) {
        world.dataset(dice, ModelVirtual.class::isInstance).ifPresent(place -> {
            Part part = Part.draw(dice, place.dataset().shape(), false);
            List<List<Cell>> cells = IntStream.of(part.indexes())
                    .mapToObj(index -> stored(new Cell(place.dataset(), index)))
                    .toList();
            if (IntStream.of(part.indexes())
                    .anyMatch(index -> ((ModelVirtual) place.dataset())
                            .cells(index).stream().allMatch(Optional::isEmpty))) {
                world.log("write %s of %s, which lacks a source", part, place);
                var dataset = (Dataset) world.node(dice, place, true);
                List<Object> values = place.dataset().element.draw(dice, part.indexes().length);
                assertThatThrownBy(() -> dataset.writeValues(part.selection(), values), "the write is refused")
                        .isInstanceOf(Hdf5Exception.class);
            } else if (cells.stream().allMatch(each -> each.size() == 1)
                    && Set.copyOf(cells).size() == cells.size()) {
                DataOperations.write(world, dice, place, part);
            }
        });
    }

    /** Returns the stored cell behind an element, if just one mapping leads to it at each level. */
    private static List<Cell> stored(Cell cell) {
        if (!(cell.dataset() instanceof ModelVirtual virtual)) {
            return List.of(cell);
        }
        List<Optional<Cell>> cells = virtual.cells(cell.index());
        return cells.size() == 1
                ? cells.getFirst().map(VirtualOperations::stored).orElse(List.of())
                : List.of();
    }
}
