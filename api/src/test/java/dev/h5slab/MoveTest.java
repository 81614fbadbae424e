package dev.h5slab;

import static dev.h5slab.Failures.assertFails;
import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.error.Hdf5Exception.Kind;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Storage;
import dev.h5slab.type.Datatype;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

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

    @Test
    void anObjectLivesForAsLongAsAnyLinkLeadsToIt() {
        try (Hdf5File file = Hdf5File.createInMemory()) {
            Dataset kept = file.write("a/b/kept", 1);
            Dataset lost = file.write("a/lost", 2);
            NamedType used = file.createNamedType("a/type", Datatype.INT8);
            file.createDataset("user", used, Shape.of(1), Storage.contiguous());
            file.createHardLink("a/again", lost);
            file.createHardLink("a/loop", file.group("a"));
            file.createHardLink("a/up", file);
            file.createHardLink("other", file.group("a/b"));

            file.delete("a");

            assertThat(kept.path()).isEqualTo("/other/kept");
            assertFails(Kind.NOT_FOUND, lost::readLong);
            assertFails(Kind.NOT_FOUND, used::type);
            assertThat(file.dataset("user").type()).isEqualTo(Datatype.INT8);
        }
    }

    @Test
    void aGroupOutlivesItsLinkToItself() {
        try (Hdf5File file = Hdf5File.createInMemory()) {
            file.createHardLink("n1", file);
            file.move("n1", "n2");
            file.delete("n2");
            file.write("n3", 1);
            assertThat(file.names()).containsExactly("n3");
        }
    }

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3, 4})
    void everyNodeKeepsAPathThroughRandomEditsUntilNoneLeadsToIt(long seed) {
        var random = new Random(seed);
        try (Hdf5File file = Hdf5File.createInMemory()) {
            var nodes = new ArrayList<Node>(List.of(file));
            for (int step = 0; step < 250; step++) {
                Node some = nodes.get(random.nextInt(nodes.size()));
                List<Node> groups =
                        nodes.stream().filter(Group.class::isInstance).toList();
                Group group = (Group) groups.get(random.nextInt(groups.size()));
                List<String> names = group.names();
                String old = names.isEmpty() ? null : names.get(random.nextInt(names.size()));
                String name = "n" + step;
                switch (old == null ? random.nextInt(4) : random.nextInt(8)) {
                    case 0, 1 -> nodes.add(group.createGroup(name));
                    case 2 -> nodes.add(group.write(name, step));
                    case 3 -> group.createHardLink(name, some);
                    case 4 -> group.delete(old);
                    default -> moveUnlessIntoItself(group, old, some, name);
                }
                Set<Node> reachable = new HashSet<>(file.walk().toList());
                reachable.add(file);
                nodes.retainAll(reachable);
                assertThat(nodes).hasSize(reachable.size());
                for (Node node : nodes) {
                    // Some go unasked for many edits.
                    if (random.nextInt(8) == 0) {
                        assertThat(file.node(node.path())).isEqualTo(node);
                    }
                }
            }
        }
    }

    private static void moveUnlessIntoItself(Group group, String name, Node target, String newName) {
        Node moved = group.node(name);
        try {
            group.move(name, (target instanceof Group ? target.path() : "") + "/" + newName);
            assertThat(((Group) (target instanceof Group ? target : group.file())).node(newName))
                    .isEqualTo(moved);
            assertThat(group.file().node(moved.path())).isEqualTo(moved);
        } catch (IllegalArgumentException intoItself) {
            assertThat(moved.equals(target) || ((Group) moved).walk().anyMatch(target::equals))
                    .isTrue();
        }
    }
}
