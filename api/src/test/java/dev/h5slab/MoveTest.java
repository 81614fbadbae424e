package dev.h5slab;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MoveTest {
    @Test
    void linksMoveBetweenGroupsThatLibhdf5KnowsOnlyByAddress(@TempDir Path dir) {
        Path path = dir.resolve("test.h5");
        Hdf5File.replace(path, Tree.of(Tree.group("a", Tree.dataset("n", 3)), Tree.group("b"))::writeTo);

        try (Hdf5File file = Hdf5File.openWritable(path)) {
            Dataset number = file.dataset("a/n");
            file.move("a/n", "b/m");
            file.move("b", "new/place");
            file.group("new").move("place", "/top");

            assertThat(file.walk().map(Node::path)).containsExactly("/a", "/new", "/top", "/top/m");
            assertThat(number.path()).isEqualTo("/top/m");
            assertThat(number.readLong()).isEqualTo(3);
        }
    }
}
