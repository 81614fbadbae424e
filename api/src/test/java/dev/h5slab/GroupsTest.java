package dev.h5slab;

import static dev.h5slab.Failures.assertFails;
import static dev.h5slab.space.Slice.range;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.h5slab.error.Hdf5Exception.Kind;
import dev.h5slab.space.Selection;
import dev.h5slab.storage.Filter;
import dev.h5slab.storage.Link;
import dev.h5slab.storage.Storage;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class GroupsTest {
    private final Hdf5File file = Hdf5File.createInMemory();

    @AfterEach
    void close() {
        file.close();
    }

    @Test
    void errorsNameWhatIsThere() {
        file.write("run/frames", 1);
        assertFails(Kind.NOT_FOUND, () -> file.dataset("run/frame")).hasMessageContainingAll(":/run", "[frames]");
        assertFails(Kind.WRONG_KIND, () -> file.dataset("run")).hasMessageContaining("Group, not a Dataset");
        assertFails(Kind.WRONG_KIND, () -> file.createGroup("run/frames/inner"));
        assertFails(Kind.ALREADY_EXISTS, () -> file.write("/run/frames", 2));
        assertThat(file.contains("missing/x")).isFalse();
        assertThat(file.contains("run/frames/x")).isFalse();
        assertThat(file.requireGroup("run").dataset("./frames").readLong()).isEqualTo(1);
    }

    @Test
    void aNodeFollowsItsObjectThroughAMove() {
        Dataset data = file.write("a/b/data", 5);
        file.move("a", "x/y");
        file.write("a/b/data", 6).attributes().set("new", true);
        assertThat(data.path()).isEqualTo("/x/y/b/data");
        assertThat(data.attributes().names()).isEmpty();
        assertThat(data).isEqualTo(file.dataset("x/y/b/data")).isNotEqualTo(file.dataset("a/b/data"));
        assertThatIllegalArgumentException().isThrownBy(() -> file.move("x", "x/y/inside"));
        assertThat(data.readLong()).isEqualTo(5);
    }

    @Test
    void aDeletedNodeIsNeverTakenForItsSuccessor() {
        Dataset old = file.write("group/data", 5);
        Dataset kept = file.write("group/kept", 7);
        file.createHardLink("second", kept);
        file.delete("group");
        Dataset successor = file.write("group/data", 6);
        assertFails(Kind.NOT_FOUND, old::readLong).hasMessageContaining("deleted");
        assertThat(old).isNotEqualTo(successor);
        assertThat(kept.path()).isEqualTo("/second");
        assertThat(kept.readLong()).isEqualTo(7);
    }

    @Test
    void aWalkVisitsEachObjectOnceDespiteCyclesAndDanglingLinks() {
        Group inner = file.createGroup("a/b");
        inner.createHardLink("up", file.group("a"));
        inner.createHardLink("root", file);
        file.createHardLink("twin", inner.write("é", 1));
        file.createSoftLink("dangling", "/nowhere");
        file.createSoftLink("loop", "loop");
        file.createExternalLink("outside", "other.h5", "/");
        assertThat(file.walk().map(Node::path)).containsExactly("/a", "/a/b", "/a/b/é");
        assertThat(file.walk(Dataset.class)).hasSize(1);
        assertThat(file.links()).contains(new Link.Soft("loop", "loop"), new Link.External("outside", "other.h5", "/"));
        assertThat(file.find("dangling")).isEmpty();
        assertFails(Kind.NOT_FOUND, () -> file.node("loop")).hasMessageContaining("loop");
    }

    @Test
    void aWalkKeepsFewIdsOpenAndToleratesDeletion() {
        IntStream.range(0, 300).forEach(i -> file.write("d" + (1000 + i), i));
        long before = Hdf5.openObjectCount();
        assertThat(file.walk(Dataset.class).mapToLong(Dataset::readLong).sum()).isEqualTo(299 * 150);
        assertThat(Hdf5.openObjectCount()).isLessThan(before + 10);
        file.walk().forEach(node -> file.delete(node.path()));
        assertThat(file.links()).isEmpty();
    }

    @Test
    void aCopyIsIndependentAndBetweenFilesItsReferencesPointAtTheCopies() {
        Dataset data =
                file.write("run/data", new int[] {1, 2}, Storage.chunked().filter(Filter.zstd(1)));
        Dataset index = file.write("run/index", List.of(data.reference()));
        index.attributes().set("first", data.reference(Selection.of(range(0, 1))));
        file.copy(data, "twin");
        data.write(View.of(new int[] {3, 4}));
        assertThat(file.dataset("twin").readInts()).containsExactly(1, 2);
        try (Hdf5File other = Hdf5File.createInMemory()) {
            other.write("shift", new double[100]);
            assertFails(Kind.UNSUPPORTED, () -> other.copy(index, "alone")).hasMessageContaining("/run/data");
            Group copy = (Group) other.copy(file.group("run"), "kept");
            assertThat(((Reference) copy.dataset("index").readValue()).node()).isEqualTo(copy.dataset("data"));
            assertThat(((Reference) copy.dataset("index")
                                    .attributes()
                                    .get("first")
                                    .readValue())
                            .node()
                            .path())
                    .isEqualTo("/kept/data");
            assertThat(copy.dataset("data").readInts()).containsExactly(3, 4);
        }
    }

    @Test
    void whatIsChangedThroughTheNativeIdShowsAtOnce() {
        Dataset data = file.write("data", new int[] {1, 2}, Storage.chunked().unlimited(0));
        int status = data.withNativeId((id, library) -> (int) Linker.nativeLinker()
                .downcallHandle(
                        library.find("H5Dset_extent").orElseThrow(),
                        FunctionDescriptor.of(JAVA_INT, JAVA_LONG, ADDRESS))
                .invokeExact(id, Arena.ofAuto().allocateFrom(JAVA_LONG, 3)));
        assertThat(status).isZero();
        assertThat(data.readInts()).containsExactly(1, 2, 0);
        assertThatIllegalStateException().isThrownBy(() -> data.withNativeId((_, _) -> data.readInts()));
    }
}
