package dev.h5slab.examples.cli;

import static dev.h5slab.type.Datatype.UINT8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.Hdf5File;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Storage;
import dev.h5slab.view.View;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PngTest {
    private Path input;
    private Path png;

    @BeforeEach
    void writeInput(@TempDir Path dir) {
        input = dir.resolve("in.h5");
        png = dir.resolve("out.png");
        View bytes = View.of(new byte[] {0, 1, 2, 3, 4, 5, 6, 7}).as(UINT8);
        try (Hdf5File file = Hdf5File.create(input)) {
            file.write("row", bytes);
            file.write("volume", bytes.reshape(Shape.of(2, 2, 2)));
            file.write("rgba", bytes.reshape(Shape.of(1, 2, 4)));
            file.write("floats", new double[][] {{-1, 0}, {4, Double.NaN}});
            file.write("text", "words");
            file.createDataset("huge", UINT8, Shape.of(1 << 20, 1 << 20), Storage.chunked(64, 64));
        }
    }

    private Run run(String dataset, String... options) {
        return Run.of(Stream.concat(Stream.of("png", input, dataset, png), Stream.of(options))
                .toArray());
    }

    private int[] samples(String dataset, String... options) throws IOException {
        assertThat(run(dataset, options).err()).isEmpty();
        BufferedImage picture = ImageIO.read(png.toFile());
        return picture.getRaster().getPixels(0, 0, picture.getWidth(), picture.getHeight(), (int[]) null);
    }

    @Test
    void minAndMaxAreStoredValues() throws IOException {
        assertThat(samples("row", "--min", "2", "--max", "5")).containsExactly(0, 0, 0, 85, 170, 255, 255, 255);
        assertThat(samples("floats", "--min", "-4")).containsExactly(96, 128, 255, 0);
        assertThat(samples("floats", "--max", "-2")).containsExactly(255, 255, 255, 0);
        assertThat(run("row", "--min", "5", "--max", "5").status()).isEqualTo(2);
    }

    @Test
    void bytesStayAsTheyAreAndOtherNumbersAreStretched() throws IOException {
        assertThat(samples("rgba")).containsExactly(0, 1, 2, 3, 4, 5, 6, 7);
        assertThat(samples("floats")).containsExactly(0, 51, 255, 0);
        assertThat(samples("row", "--step=5", "--stretch")).containsExactly(0, 255);
    }

    @Test
    void aPlaneIsChosenAlongAnyAxis() throws IOException {
        assertThat(samples("volume")).containsExactly(4, 5, 6, 7);
        assertThat(samples("volume", "--plane=0", "--axis=2")).containsExactly(0, 2, 4, 6);
        assertThat(run("volume").out()).contains("2 x 2, from plane 1 on axis 0");
    }

    @Test
    void aMistakeIsNamedAndWritesNothing() {
        assertThat(run("volume", "--plane=2").err()).contains("--plane must be from 0 to 1");
        assertThat(run("volume", "--axis=3").status()).isEqualTo(2);
        assertThat(run("floats", "--plane=0").err()).contains("no planes");
        assertThat(run("huge").err()).contains("shrink it with --step");
        assertThat(run("text").err()).contains("An image holds numbers");
        assertThat(png).doesNotExist();
    }

    @Test
    void theInputIsNeverReplaced() throws IOException {
        byte[] before = Files.readAllBytes(input);
        assertThat(Run.of("png", input, "row", input).status()).isEqualTo(2);
        assertThat(input).hasBinaryContent(before);
    }
}
