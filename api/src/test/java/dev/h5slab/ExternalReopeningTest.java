package dev.h5slab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.space.Selection;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.ExternalFile;
import dev.h5slab.storage.Storage;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** libhdf5 refuses to open a dataset twice with different folders for its external files. */
class ExternalReopeningTest {
    @Test
    void aDatasetThatWasJustReadCanBeReachedInEveryOtherWay(@TempDir Path dir) {
        Path path = dir.resolve("test.h5");
        try (Hdf5File file = Hdf5File.create(path);
                Hdf5File second = Hdf5File.open(path)) {
            Storage storage = Storage.external(List.of(new ExternalFile("raw.bin", 0, 12)));
            Dataset data = file.write("g/data", new int[] {1, 2, 3}, storage);
            data.attributes().set("units", "m");
            file.attributes().set("part", data.reference(Selection.of(Slice.range(1, 3))));

            assertThat(data.readInts()).containsExactly(1, 2, 3);
            assertThat(data.attributes().names()).containsExactly("units");

            data.readInts();
            assertThat(second.node("g/data").attributes().names()).containsExactly("units");

            file.move("g", "h");
            data.readInts();
            assertThat(data.attributes().names()).containsExactly("units");
            List.of("a", "b", "c", "d", "e").forEach(name -> data.attributes().set(name, 1));
            data.readInts();
            assertThat(data.attributes().names()).hasSize(6);

            data.readInts();
            Reference part = (Reference) file.attributes().get("part").readValue();
            assertThat(part.node()).isEqualTo(data);
            assertThat(data.select(part.region().orElseThrow()).readInts()).containsExactly(2, 3);
        }
    }
}
