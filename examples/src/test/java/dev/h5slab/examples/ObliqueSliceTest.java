package dev.h5slab.examples;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.h5slab.Hdf5File;
import dev.h5slab.examples.ObliqueSlice.Vector;
import dev.h5slab.image.Image;
import dev.h5slab.image.ImageKind;
import dev.h5slab.image.Sampler;
import dev.h5slab.image.Sampler.Addressing;
import dev.h5slab.image.Sampler.Filtering;
import dev.h5slab.image.StoredImage;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Storage;
import dev.h5slab.view.View;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ObliqueSliceTest {
    @Test
    void aCutThroughALinearFieldHasTheFieldsValues() {
        double[] field = IntStream.range(0, 1000).mapToDouble(i -> i).toArray();
        try (Arena arena = Arena.ofConfined();
                Hdf5File file = Hdf5File.createInMemory()) {
            var volume = StoredImage.open(
                    file.write("v", View.of(field).reshape(Shape.of(10, 10, 10)), Storage.chunked(3, 4, 5)));
            Image cut = Image.allocate(ImageKind.IMAGE_2D, volume.format(), Shape.of(5, 7), arena);
            ObliqueSlice.cut(
                    volume.cache(1000, arena).cursor(Sampler.plain(Addressing.NONE, Filtering.LINEAR)),
                    new Vector(5.5f, 4.5f, 3.5f),
                    new Vector(0.8f, 0.1f, 0.3f),
                    new Vector(-0.2f, 0.9f, 0.4f),
                    cut);

            // Voxel (x, y, z) holds x + 10y + 100z, so a step right adds 31.8 and a step down 48.8.
            for (int row = 0; row < 5; row++) {
                for (int column = 0; column < 7; column++) {
                    assertThat(cut.view().getDouble(row, column))
                            .isCloseTo(345 + 31.8 * (column - 3) + 48.8 * (row - 2), within(1e-3));
                }
            }
        }
    }

    @Test
    void theProgramWritesThePictureInTheGuide(@TempDir Path dir) throws IOException {
        ObliqueSlice.main(new String[] {dir.toString()});
        int[] made = levels(dir.resolve("oblique-slice.png"));
        int[] shown = levels(Path.of(System.getProperty("h5slab.fixtures"), "../../docs/oblique-slice.png"));

        assertThat(made).hasSameSizeAs(shown);
        assertThat(IntStream.range(0, made.length)
                        .map(i -> Math.abs(made[i] - shown[i]))
                        .max()
                        .orElseThrow())
                .isLessThanOrEqualTo(1);
    }

    private static int[] levels(Path png) throws IOException {
        BufferedImage picture = ImageIO.read(png.toFile());
        return picture.getRaster().getPixels(0, 0, picture.getWidth(), picture.getHeight(), (int[]) null);
    }
}
