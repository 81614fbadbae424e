package dev.h5slab.examples;

import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.space.Shape;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class RowBuffersTest {
    @Test
    void eachBufferIsOneRowOfTheImage(@TempDir Path dir) {
        Path path = dir.resolve("rows.h5");
        RowBuffers.main(new String[] {path.toString()});

        try (Arena arena = Arena.ofConfined();
                Hdf5File file = Hdf5File.open(path)) {
            Dataset image = file.dataset("image");
            assertThat(image.shape()).isEqualTo(Shape.of(48, 64));
            assertThat(image.readInts())
                    .isEqualTo(IntStream.range(0, 48 * 64)
                            .map(i -> i / 64 * 1000 + i % 64)
                            .toArray());
            assertThat(RowBuffers.read(image, arena).get(3).toArray(JAVA_SHORT))
                    .hasSize(64)
                    .startsWith(3000, 3001);
        }
    }
}
