package dev.h5slab.model;

import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.Attribute;
import dev.h5slab.Dataset;
import dev.h5slab.Group;
import dev.h5slab.Node;
import dev.h5slab.model.ModelFile.Handle;
import dev.h5slab.model.ModelFile.Place;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;

/** Holds what the files give to the model. Reading changes caches, so it is a step of its own and follows no other. */
final class Checks {
    private Checks() {}

    static void everything(World world, Dice dice) {
        for (ModelFile file : world.files) {
            world.log("check all of %s", file.name());
            Handle handle = world.handle(dice, file, false);
            List<Place> places = file.places().toList();
            for (Place place : places) {
                node(world, place, handle.file().node(place.path()));
            }
            assertThat(handle.file().walk().count() + 1)
                    .as("objects in a walk")
                    .isEqualTo(places.stream().map(Place::node).distinct().count());
        }
    }

    static void node(World world, Place place, Node node) {
        try {
            attributes(place.node(), node);
            switch (place.node()) {
                case ModelGroup group ->
                    assertThat(((Group) node).names())
                            .as("the links")
                            .containsExactlyInAnyOrderElementsOf(group.links.keySet());
                case ModelDataset _ -> dataset(place, (Dataset) World.current(place, node));
            }
        } catch (RuntimeException | AssertionError failure) {
            world.log("  (at %s)", place);
            throw failure;
        }
    }

    static void dataset(Place place, Dataset dataset) {
        ModelDataset model = place.dataset();
        assertThat(dataset.type()).isEqualTo(model.element.type);
        assertThat(dataset.shape()).isEqualTo(model.shape());
        assertThat(dataset.maxShape()).isEqualTo(model.maxShape);
        values(place, Part.all(model.shape()), dataset.readValues());
        if (Element.ROWS.contains(model.element)) {
            assertThat(dataset.column("time").readAs(Instant.class))
                    .isEqualTo(model.values().stream()
                            .map(row -> ((Row) Row.of(row)).time())
                            .toList());
        }
        if (TableOperations.isTable(model)) {
            assertThat(TableOperations.table(place, dataset).toList())
                    .isEqualTo(model.values().stream().map(Row::of).toList());
        }
    }

    static void attributes(ModelNode model, Node node) {
        assertThat(node.attributes().names())
                .filteredOn(name -> !name.equals("H5SLAB_COLUMNS"))
                .as("the attributes")
                .containsExactlyInAnyOrderElementsOf(model.attributes.keySet());
        model.attributes.forEach((name, expected) -> {
            Attribute attribute = node.attributes().get(name);
            assertThat(attribute.type()).isEqualTo(expected.element().type);
            assertThat(attribute.readValues()).as("the attribute " + name).isEqualTo(expected.values());
        });
    }

    static void values(Place place, Part part, List<?> read) {
        assertThat(read.size()).as("the number of elements").isEqualTo(part.indexes().length);
        ModelDataset model = place.dataset();
        for (int k = 0; k < read.size(); k++) {
            int index = part.indexes()[k];
            Object expected = model.get(index);
            if (!expected.equals(read.get(k))) {
                throw new AssertionError("The element %s of %s is <%s>, and should be <%s>"
                        .formatted(
                                Arrays.toString(Part.coordinates(model.shape(), index)), place, read.get(k), expected));
            }
        }
    }
}
