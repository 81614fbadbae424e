package dev.h5slab;

import static dev.h5slab.type.Datatype.STRING;
import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Storage;
import dev.h5slab.type.Datatype;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Arrays of compounds with text, which the older releases of libhdf5 damage. */
class CompoundArraysTest {
    private static final Datatype ARRAY = Datatype.array(Datatype.compound().add("s", STRING), 1);
    private static final List<Object> VALUES = Stream.of("a", "b", "c", "d")
            .<Object>map(text -> List.of(Map.of("s", text)))
            .toList();

    @Test
    void aDatasetAndItsCopyKeepEveryElement() {
        try (var file = Hdf5File.createInMemory()) {
            Dataset dataset = file.createDataset("d", ARRAY, Shape.of(2, 2));
            dataset.writeValues(Selection.all(), VALUES);

            assertThat(dataset.readValues()).isEqualTo(VALUES);
            assertThat(((Dataset) file.copy(dataset, "copy")).readValues()).isEqualTo(VALUES);
        }
    }

    @Test
    void whatCannotBeSplitIsKeptOrElseRefused() {
        try (var file = Hdf5File.createInMemory()) {
            keptOrRefused(VALUES, () -> {
                file.attributes().set("a", ARRAY, Shape.of(4), VALUES);
                return file.attributes().get("a");
            });
            keptOrRefused(List.of(VALUES), () -> {
                Dataset dataset = file.createDataset("sequence", Datatype.sequence(ARRAY), Shape.of(1));
                dataset.writeValues(Selection.all(), List.of(VALUES));
                return dataset;
            });
            keptOrRefused(List.of(VALUES.get(1), VALUES.get(0), VALUES.get(0)), () -> {
                Dataset dataset = file.createDataset(
                        "filled", ARRAY, Shape.of(3), Storage.chunked(3).withFill(VALUES.get(0)));
                dataset.writeValues(Selection.indexes(0), VALUES.subList(1, 2));
                return dataset;
            });
        }
    }

    private static void keptOrRefused(List<?> expected, Supplier<Contents> writing) {
        if (Hdf5.version().matches("2\\..*|1\\.14\\.[6-9]")) {
            assertThat(writing.get().readValues()).isEqualTo(expected);
        } else {
            Failures.assertFails(Hdf5Exception.Kind.UNSUPPORTED, writing::get).hasMessageContaining("1.14.6");
        }
    }
}
