package dev.h5slab;

import static dev.h5slab.type.Datatype.UINT16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatRuntimeException;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.storage.Filter;
import dev.h5slab.storage.Link;
import dev.h5slab.storage.Storage;
import dev.h5slab.view.View;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TreeTest {
    private final Hdf5File file = Hdf5File.createInMemory(FileOptions.defaults().withCreationOrder());

    @AfterEach
    void close() {
        file.close();
    }

    @Test
    void writesEveryKindOfNodeInTheOrderGiven() {
        View transposed =
                View.of(new int[] {1, 2, 3, 4, 5, 6}).reshape(Shape.of(2, 3)).transpose(1, 0);
        Tree.group(
                        "run",
                        Tree.dataset("time", new double[] {0, 0.5}).attribute("units", "s"),
                        Tree.dataset("grid", transposed, Storage.chunked(2, 2).deflate(1)),
                        Tree.dataset(
                                "frames",
                                UINT16,
                                Shape.of(0, 4),
                                Storage.chunked().unlimited(0)),
                        Tree.namedType("pixel", UINT16).attribute("bits", 12),
                        Tree.softLink("default", "frames"),
                        Tree.externalLink("dark", "dark.h5", "/mean"))
                .attribute("z", 1)
                .attribute("a", 2)
                .writeTo(file);

        Group run = file.group("run");
        assertThat(run.links())
                .containsExactly(
                        new Link.Hard("time"),
                        new Link.Hard("grid"),
                        new Link.Hard("frames"),
                        new Link.Hard("pixel"),
                        new Link.Soft("default", "frames"),
                        new Link.External("dark", "dark.h5", "/mean"));
        assertThat(run.attributes().names()).containsExactly("z", "a");
        assertThat(run.dataset("time").readDoubles()).containsExactly(0, 0.5);
        assertThat(run.dataset("time").attributes().get("units").readString()).isEqualTo("s");
        assertThat(run.dataset("grid").readInts()).containsExactly(1, 4, 2, 5, 3, 6);
        assertThat(run.dataset("grid").storage().filters()).containsExactly(Filter.deflate(1));
        assertThat(run.dataset("frames").maxShape()).isEqualTo(Shape.of(Shape.UNLIMITED, 4));
        assertThat(run.namedType("pixel").attributes().get("bits").readLong()).isEqualTo(12);
    }

    @Test
    void anUnnamedTreeFillsTheGroupItself() {
        Tree.of(Tree.dataset("a", 1), Tree.group("b")).attribute("title", "t").writeTo(file);

        assertThat(file.links()).extracting(Link::name).containsExactly("a", "b");
        assertThat(file.attributes().get("title").readString()).isEqualTo("t");
    }

    @Test
    void aHardLinkMayPointAtWhatComesLater() {
        Tree.of(
                        Tree.group("a", Tree.hardLink("early", "/b/data"), Tree.hardLink("up", "/")),
                        Tree.group("b", Tree.hardLink("near", "data"), Tree.dataset("data", 7)))
                .writeTo(file);

        assertThat(file.node("a/early")).isEqualTo(file.node("b/data")).isEqualTo(file.node("b/near"));
        assertThat(file.contains("a/up/a/up/b")).isTrue();
    }

    @Test
    void aTreeIsUnchangedByUse() {
        Tree plain = Tree.dataset("data", 7);
        plain.attribute("note", "x").writeTo(file.createGroup("first"));
        plain.writeTo(file.createGroup("second"));

        assertThat(file.node("first/data").attributes().names()).containsExactly("note");
        assertThat(file.node("second/data").attributes().names()).isEmpty();
    }

    @Test
    void nothingThatExistsIsReplacedOrRemoved() {
        file.createSoftLink("taken", "nowhere");
        file.attributes().set("title", "old");

        assertThatExceptionOfType(Hdf5Exception.class)
                .isThrownBy(
                        () -> Tree.of(Tree.group("new"), Tree.group("taken")).writeTo(file))
                .withMessageContaining("taken")
                .matches(e -> e.kind() == Hdf5Exception.Kind.ALREADY_EXISTS);
        assertThatExceptionOfType(Hdf5Exception.class)
                .isThrownBy(() -> Tree.of().attribute("title", "new").writeTo(file))
                .withMessageContaining("title");

        assertThat(file.links()).containsExactly(new Link.Soft("taken", "nowhere"));
        assertThat(file.attributes().get("title").readString()).isEqualTo("old");
    }

    @Test
    void aFailedWriteLeavesNothingBehind() {
        file.write("kept", 1);
        Tree ragged = Tree.of(Tree.dataset("fine", 1), Tree.group("g", Tree.dataset("bad", new int[][] {{1}, {2, 3}})))
                .attribute("title", "t");

        assertThatRuntimeException().isThrownBy(() -> ragged.writeTo(file));

        assertThat(file.links()).extracting(Link::name).containsExactly("kept");
        assertThat(file.attributes().names()).isEmpty();
    }

    @Test
    void depthIsNotLimitedByTheStack() {
        Tree tree = Tree.dataset("leaf", 7);
        for (int i = 0; i < 5000; i++) {
            tree = Tree.group("g", tree);
        }
        tree.writeTo(file);

        assertThat(file.dataset("g/".repeat(5000) + "leaf").readLong()).isEqualTo(7);
    }

    @ParameterizedTest
    @ValueSource(strings = {"", ".", "a/b", "/a"})
    void aNameIsOneLink(String name) {
        assertThatIllegalArgumentException().isThrownBy(() -> Tree.group(name)).withMessageContaining("slash");
    }

    @Test
    void contradictionsAreRefusedAsTheTreeIsBuilt() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tree.of(Tree.group("a"), Tree.dataset("a", 1)))
                .withMessage("Two children are named \"a\"");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Tree.group("g").attribute("a", 1).attribute("a", 2))
                .withMessage("Two attributes are named \"a\"");
        assertThatIllegalArgumentException().isThrownBy(() -> Tree.group("g", Tree.of()));
        assertThatIllegalStateException()
                .isThrownBy(() -> Tree.softLink("s", "t").attribute("a", 1));
    }
}
