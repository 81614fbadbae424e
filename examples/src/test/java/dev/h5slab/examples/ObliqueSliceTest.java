package dev.h5slab.examples;

import static dev.h5slab.space.Slice.all;
import static dev.h5slab.space.Slice.at;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.h5slab.Hdf5File;
import java.awt.image.BufferedImage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.stream.DoubleStream;
import java.util.stream.IntStream;
import javax.imageio.ImageIO;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ObliqueSliceTest {
    @Test
    void theProgramWritesThePictureInTheGuideAndTheMean(@TempDir Path dir) throws IOException {
        ObliqueSlice.main(new String[] {dir.toString()});
        int[] made = levels(dir.resolve("oblique-slice.png"));
        int[] shown = levels(Path.of(System.getProperty("h5slab.fixtures"), "../../docs/oblique-slice.png"));

        assertThat(made).hasSameSizeAs(shown);
        assertThat(IntStream.range(0, made.length)
                        .map(i -> Math.abs(made[i] - shown[i]))
                        .max()
                        .orElseThrow())
                .isLessThanOrEqualTo(1);

        int[] mean = levels(dir.resolve("mean.png"));
        try (Hdf5File file = Hdf5File.open(dir.resolve("volume.h5"))) {
            double[] line = file.dataset("volume").select(all(), at(20), at(30)).readDoubles();
            assertThat((double) mean[20 * line.length + 30])
                    .isCloseTo(DoubleStream.of(line).average().orElseThrow(), within(0.5));
        }
    }

    private static int[] levels(Path png) throws IOException {
        BufferedImage picture = ImageIO.read(png.toFile());
        return picture.getRaster().getPixels(0, 0, picture.getWidth(), picture.getHeight(), (int[]) null);
    }
}
