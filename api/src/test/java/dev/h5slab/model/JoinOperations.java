package dev.h5slab.model;

import dev.h5slab.Dataset;
import dev.h5slab.Group;
import dev.h5slab.model.ModelFile.Place;
import dev.h5slab.model.ModelVirtual.Mapping;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Storage;
import java.util.ArrayList;
import java.util.List;

/**
 * Steps that join lists of text, sequences and rows into virtual datasets. A part lies at the root of either file,
 * under the name of its element and a digit, so whatever later takes its place has the same type.
 */
final class JoinOperations {
    private static final List<Element> ELEMENTS = List.of(Element.TEXT, Element.SEQUENCE, Element.TICK, Element.MEMO);

    private JoinOperations() {}

    static void replacePart(World world, Dice dice) {
        Element element = dice.of(ELEMENTS);
        World.Slot slot = World.Slot.atRoot(dice.of(world.files), element.name() + dice.below(2));
        var own = new Dice(dice.id());
        if (slot.file().root.links.containsKey(slot.name())) {
            TreeOperations.delete(world, dice, slot);
        }
        Creation.create(world, own, slot, element, 1);
    }

    private static boolean isPart(Place place) {
        return place.node() instanceof ModelDataset model && place.path().startsWith("/" + model.element);
    }

    static void join(World world, Dice dice) {
        var own = new Dice(dice.id());
        world.any(dice, JoinOperations::isPart).ifPresent(first -> {
            var parts = new ArrayList<>(List.of(first));
            for (int more = dice.below(3); more > 0; more--) {
                world.any(dice, place -> isPart(place) && place.dataset().element == first.dataset().element)
                        .ifPresent(parts::add);
            }
            world.freeSlot(dice, _ -> true).ifPresent(slot -> join(world, own, slot, parts));
        });
    }

    private static void join(World world, Dice dice, World.Slot slot, List<Place> parts) {
        ModelDataset first = parts.getFirst().dataset();
        boolean stacks = dice.oneIn(3)
                && parts.stream().allMatch(part -> part.dataset().shape().equals(first.shape()));
        var mappings = new ArrayList<Mapping>();
        long length = 0;
        for (Place part : parts) {
            Slice all = Slice.range(0, part.dataset().shape().length(0));
            Slice target = Slice.range(length, length + (stacks ? 1 : all.length()));
            mappings.add(new Mapping(
                    part.file(), part.path(), List.of(all), stacks ? List.of(all, target) : List.of(target)));
            length = target.end();
        }
        world.log("%s %s as %s", stacks ? "stack" : "concatenate", parts, slot);
        var group = (Group) world.node(dice, slot.parent(), true);
        List<Dataset> real = parts.stream()
                .map(part -> world.handle(dice, part.file(), false).file().dataset(part.path()))
                .toList();
        Dataset _ = stacks ? group.stack(slot.name(), 1, real) : group.concatenate(slot.name(), 0, real);
        Shape shape = stacks ? Shape.of(first.shape().length(0), length) : Shape.of(length);
        Storage storage = Storage.virtual(List.of()).withFill(first.fill);
        slot.put(new ModelGroup.Hard(new ModelVirtual(dice.id(), first.element, shape, storage, () -> mappings)));
    }
}
