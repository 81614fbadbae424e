package dev.h5slab;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import dev.h5slab.error.Hdf5Exception;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class AxisTest {
    private static final Path BY_H5PY = Path.of(System.getProperty("h5slab.fixtures"), "cases", "dimension-scales.h5");

    private final Hdf5File file = Hdf5File.createInMemory();
    private final Dataset grid = file.write("grid", new int[][] {{1, 2}, {3, 4}});
    private final Dataset x = file.write("x", new double[] {0, 6});

    @AfterEach
    void close() {
        file.close();
    }

    private static List<String> users(Dataset scale) {
        return scale.attributes().get("REFERENCE_LIST").readValues().stream()
                .map(row -> (Map<?, ?>) row)
                .map(row -> ((Reference) row.get("dataset")).node().path() + " " + row.get("dimension"))
                .toList();
    }

    @Test
    void readsTheScalesThatH5pyAttached() {
        try (Hdf5File theirs = Hdf5File.open(BY_H5PY)) {
            Dataset temperature = theirs.dataset("temperature");

            assertThat(temperature.axis(0).scales()).containsExactly(theirs.dataset("time"));
            assertThat(temperature.axis(1).scales().getFirst().readDoubles()).containsExactly(-10, 0, 10);
            assertThat(temperature.axis(1).label()).isEmpty();
            assertThat(theirs.dataset("lat").scaleName()).contains("lat");
            assertThat(temperature.scaleName()).isEmpty();
        }
    }

    @Test
    void addsToTheScalesThatH5pyAttached(@TempDir Path dir) throws IOException {
        Path copy = Files.write(dir.resolve("copy.h5"), Files.readAllBytes(BY_H5PY));
        try (Hdf5File theirs = Hdf5File.openWritable(copy)) {
            theirs.write("pressure", new int[] {1, 2, 3}).axis(0).attach(theirs.dataset("lat"));
            theirs.dataset("temperature").axis(0).detach(theirs.dataset("time"));

            assertThat(users(theirs.dataset("lat"))).containsExactly("/temperature 1", "/pressure 0");
            assertThat(theirs.dataset("temperature").axis(0).scales()).isEmpty();
            assertThat(theirs.dataset("temperature").axis(1).scales()).containsExactly(theirs.dataset("lat"));
        }
    }

    @Test
    void storesTheSameTypesAsH5py() {
        x.makeScale("time");
        grid.axis(0).attach(x);

        try (Hdf5File theirs = Hdf5File.open(BY_H5PY)) {
            for (Attribute expected : theirs.dataset("time").attributes().list()) {
                assertThat(x.attributes().get(expected.name()).type()).isEqualTo(expected.type());
                assertThat(x.attributes().get(expected.name()).shape()).isEqualTo(expected.shape());
            }
            assertThat(grid.attributes().get("DIMENSION_LIST").type())
                    .isEqualTo(theirs.node("temperature")
                            .attributes()
                            .get("DIMENSION_LIST")
                            .type());
        }
    }

    @Test
    void attachingMakesAScaleAndCountsOnce() {
        Dataset other = file.write("other", new int[] {5, 6});
        grid.axis(1).attach(x);
        grid.axis(1).attach(other);
        grid.axis(1).attach(x);
        grid.axis(0).attach(x);

        assertThat(x.scaleName()).contains("");
        assertThat(grid.axis(1).scales()).containsExactly(x, other);
        assertThat(users(x)).containsExactly("/grid 1", "/grid 0");
    }

    @Test
    void detachingTheLastScaleRemovesBothLists() {
        x.makeScale("Größe");
        grid.axis(0).attach(x);
        grid.axis(1).attach(x);

        grid.axis(0).detach(x);
        assertThat(users(x)).containsExactly("/grid 1");
        grid.axis(1).detach(x);

        assertThat(grid.attributes().names()).isEmpty();
        assertThat(x.attributes().names()).containsExactly("CLASS", "NAME");
        assertThat(x.scaleName()).contains("Größe");
    }

    @Test
    void labelsAreSetAndRemovedOneAxisAtATime() {
        grid.axis(1).setLabel("λ");

        assertThat(grid.axis(0).label()).isEmpty();
        assertThat(grid.axis(1).label()).contains("λ");
        assertThat(grid.attributes().get("DIMENSION_LABELS").readStrings()).containsExactly("", "λ");

        grid.axis(1).setLabel("");
        assertThat(grid.attributes().names()).isEmpty();
    }

    @Test
    void aDeletedScaleOrUserIsLeftOut() {
        Dataset gone = file.write("gone", new int[] {5, 6});
        Dataset user = file.write("user", new int[] {7, 8});
        file.write("last", 0);
        grid.axis(0).attach(gone);
        grid.axis(0).attach(x);
        user.axis(0).attach(x);
        file.delete("gone");
        file.delete("user");

        assertThat(grid.axis(0).scales()).containsExactly(x);
        grid.axis(1).attach(x);
        assertThat(users(x)).containsExactly("/grid 0", "/grid 1");
    }

    @Test
    void threadsThatShareAScaleLoseNoAttachment() {
        IntStream.range(0, 24)
                .parallel()
                .forEach(i -> file.write("d" + i, new int[2]).axis(0).attach(x));

        assertThat(users(x)).hasSize(24).doesNotHaveDuplicates();
    }

    @Test
    void whatTheConventionForbidsIsRefusedAndChangesNothing() {
        Dataset image = file.write("image", new int[2]);
        image.attributes().set("CLASS", "IMAGE");
        grid.axis(0).attach(x);

        assertThatIndexOutOfBoundsException().isThrownBy(() -> grid.axis(2)).withMessageContaining("(2, 2)");
        assertThatIllegalArgumentException().isThrownBy(() -> grid.axis(1).attach(grid));
        assertThatIllegalArgumentException().isThrownBy(() -> x.axis(0).attach(file.write("y", new int[2])));
        assertThatIllegalArgumentException().isThrownBy(() -> grid.makeScale("grid"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> grid.axis(1).attach(image))
                .withMessageContaining("CLASS");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> grid.axis(1).detach(x))
                .withMessageContaining("axis 1");
        try (Hdf5File other = Hdf5File.createInMemory()) {
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> grid.axis(1).attach(other.write("far", new int[2])))
                    .withMessageContaining("another file");
        }

        assertThat(grid.attributes().names()).containsExactly("DIMENSION_LIST");
        assertThat(image.attributes().names()).containsExactly("CLASS");
        assertThat(users(x)).containsExactly("/grid 0");
    }

    @Test
    void anAttributeThatBreaksTheConventionIsNamedAndKept() {
        grid.attributes().set("DIMENSION_LIST", new String[] {"y", "x"});

        assertThatExceptionOfType(Hdf5Exception.class)
                .isThrownBy(() -> grid.axis(0).attach(x))
                .withMessageContaining("DIMENSION_LIST");
        assertThat(grid.attributes().get("DIMENSION_LIST").readStrings()).containsExactly("y", "x");
        assertThat(x.attributes().names()).isEmpty();
    }
}
