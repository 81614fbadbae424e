package dev.h5slab.internal.file.disk;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What only Windows needs, as far as it can run anywhere. */
class WindowsWaysTest {
    @TempDir
    Path dir;

    @Test
    void underMandatoryLocksAUserBlockIsReadAndWrittenWithoutTouchingTheRest() throws IOException {
        Path path = Files.write(dir.resolve("f"), new byte[] {0, 0, 0, 4});
        var file = new DiskFile(path, FileStamp.of(path), true);

        file.writeStart(new byte[] {1, 2});

        assertThat(file.readStart(3)).containsExactly(1, 2, 0);
        assertThatThrownBy(() -> file.readStart(5)).hasMessageContaining("ends inside its user block");
        assertThat(path).hasBinaryContent(new byte[] {1, 2, 0, 4});
    }

    @Test
    void aFileWithoutAKeyIsKnownByItsRealPath() throws IOException {
        try (FileSystem keyless = FileSystems.newFileSystem(dir.resolve("a.zip"), Map.of("create", "true"))) {
            Path path = Files.createFile(keyless.getPath("/one"));
            assertThat(Files.readAttributes(path, BasicFileAttributes.class).fileKey())
                    .isNull();

            FileStamp stamp = FileStamp.of(path);
            assertThat(stamp.isSameFile(FileStamp.of(keyless.getPath("./one")))).isTrue();
            assertThat(stamp.isSameFile(FileStamp.of(Files.createFile(keyless.getPath("/two")))))
                    .isFalse();
        }
    }
}
