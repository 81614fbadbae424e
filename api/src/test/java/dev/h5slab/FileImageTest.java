package dev.h5slab;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.storage.FileOptions;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class FileImageTest {
    @Test
    void theImageOfAWritableFileOpensInEveryFormat(@TempDir Path dir) throws IOException {
        FileOptions plain = FileOptions.defaults();
        List<Hdf5File> files = List.of(
                Hdf5File.createInMemory(),
                Hdf5File.create(dir.resolve("plain.h5")),
                Hdf5File.create(dir.resolve("swmr.h5"), plain.withSwmr()),
                Hdf5File.create(dir.resolve("block.h5"), plain.withUserBlock(new byte[] {1})));
        for (Hdf5File file : files) {
            MemorySegment image;
            try (file) {
                file.write("answer", 42);
                image = file.toBytes(Arena.ofAuto());
            }
            Path saved = Files.write(dir.resolve("saved.h5"), image.toArray(JAVA_BYTE));
            try (Hdf5File inMemory = Hdf5File.openInMemory(image);
                    Hdf5File onDisk = Hdf5File.open(saved)) {
                assertThat(inMemory.dataset("answer").readLong()).isEqualTo(42);
                assertThat(onDisk.dataset("answer").readLong()).isEqualTo(42);
            }
        }
    }
}
