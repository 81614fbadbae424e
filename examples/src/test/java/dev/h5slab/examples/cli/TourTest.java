package dev.h5slab.examples.cli;

import static dev.h5slab.space.Slice.at;
import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Filter;
import dev.h5slab.type.Datatype;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TourTest {
    @Test
    void writesTheFileAndShowsEachRoute(@TempDir Path dir) throws IOException {
        Path folder = dir.resolve("new/folder");
        assertThat(Run.of("tour", folder).err()).isEmpty();
        Run again = Run.of("tour", folder);

        assertThat(again.status()).isZero();
        assertThat(again.out())
                .contains("route hyperslab", "route chunks", "route staged", "found /myTopNode/myGroup/dsYes")
                .doesNotContain("dsNo");
        var picture = ImageIO.read(folder.resolve("frame.png").toFile()).getRaster();
        assertThat(picture.getSample(999, 122, 0)).isEqualTo((999 + 366) % 251);
        try (Hdf5File file = Hdf5File.open(folder.resolve("tour.h5"));
                Hdf5File prices = Hdf5File.open(Run.fixture("price-table.h5"))) {
            assertThat(file.dataset("frame").type()).isEqualTo(Datatype.UINT8);
            assertThat(file.dataset("frame").shape()).isEqualTo(Shape.of(123, 1000));
            assertThat(file.dataset("frame").readInts()).startsWith(0, 1).endsWith((999 + 366) % 251);
            assertThat(file.dataset("roi").shape()).isEqualTo(Shape.of(40, 200));
            assertThat(file.dataset("roi").readInts()).startsWith(160, 161).endsWith((299 + 177) % 251);

            Dataset stack = file.dataset("stack");
            assertThat(stack.shape()).isEqualTo(Shape.of(16, 512, 512));
            assertThat(stack.storage().filters()).extracting(Filter::name).containsExactly("shuffle", "deflate");
            assertThat(stack.select(at(15), at(2)).readInts())
                    .startsWith(17, 18)
                    .endsWith(528);

            assertThat(file.dataset("T/CON").type())
                    .isEqualTo(prices.dataset("T/CON").type());
            assertThat(file.dataset("T/CON").readValues())
                    .isEqualTo(prices.dataset("T/CON").readValues());

            assertThat(file.dataset("myTopNode/dsNo1").readInts())
                    .hasSize(200)
                    .startsWith(1)
                    .endsWith(200);
            Dataset yes = file.dataset("myTopNode/myGroup/dsYes");
            assertThat(yes.shape()).isEqualTo(Shape.of(100, 200));
            assertThat(yes.attributes().list())
                    .extracting(a -> a.name() + a.readLong())
                    .containsExactly("att11", "att22");
            assertThat(file.node("myTopNode/myGroup/dsNo2").attributes().list())
                    .extracting(a -> a.name() + a.readLong())
                    .containsExactly("wrong1-100", "wrong2-200");
        }
    }

    @Test
    void aFileInPlaceOfTheFolderIsKept(@TempDir Path dir) throws IOException {
        Path file = Files.writeString(dir.resolve("notes"), "kept");
        Run run = Run.of("tour", file);

        assertThat(run.status()).isEqualTo(1);
        assertThat(run.err()).hasLineCount(1).contains("notes: A file of that name is in the way");
        assertThat(file).hasContent("kept");
    }
}
