package dev.h5slab;

import static dev.h5slab.Failures.assertFails;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.h5slab.error.Hdf5Exception.Kind;
import dev.h5slab.internal.memory.Utf8;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Link;
import dev.h5slab.table.Condition;
import dev.h5slab.table.Table;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Names and text that are not UTF-8, and names that read like libhdf5's errors. */
class NamesTest {
    private static final String ACUTE = "caf\uDCE9";
    private static final String GRAVE = "caf\uDCE8";

    @TempDir
    Path dir;

    /** Writes a file, and checks that its bytes are Latin-1. */
    private Hdf5File inLatin1(Consumer<Hdf5File> writer) {
        try (var file = Hdf5File.createInMemory()) {
            writer.accept(file);
            MemorySegment bytes = file.toBytes(Arena.ofAuto());
            assertThat(new String(bytes.toArray(ValueLayout.JAVA_BYTE), ISO_8859_1))
                    .contains("café", "cafè");
            return Hdf5File.openInMemory(bytes);
        }
    }

    @Test
    void linksAndAttributesThatDifferOnlyInSuchBytesStayApart() {
        try (var file = inLatin1(draft -> {
            draft.write(ACUTE + "/" + GRAVE, 1).attributes().set(ACUTE, 3);
            draft.write(GRAVE, 2);
            draft.dataset(ACUTE + "/" + GRAVE).attributes().set(GRAVE, 4);
            draft.createSoftLink("soft", ACUTE + "/" + GRAVE);
        })) {
            assertThat(file.names()).containsExactly(GRAVE, ACUTE, "soft");
            assertThat(file.link("soft")).isEqualTo(new Link.Soft("soft", ACUTE + "/" + GRAVE));
            assertThat(file.dataset("soft").attributes().toMap()).isEqualTo(Map.of(ACUTE, 3L, GRAVE, 4L));
            file.move(GRAVE, "plain");
            assertThat(file.walk(Dataset.class).map(Dataset::readLong)).containsExactly(1L, 2L);
            file.delete(ACUTE);
            assertThat(file.names()).containsExactly("plain", "soft");
        }
    }

    @Test
    void membersEnumNamesAndStringsKeepTheirBytes() {
        EnumType kinds = EnumType.of(Datatype.INT8, ACUTE, GRAVE);
        CompoundType pair = new CompoundType(
                6,
                List.of(
                        new CompoundType.Member(ACUTE, 0, kinds),
                        new CompoundType.Member(GRAVE, 1, Datatype.ascii(5))));
        Map<String, Object> row = Map.of(ACUTE, GRAVE, GRAVE, ACUTE);
        try (var file = inLatin1(draft -> {
            draft.createDataset("rows", pair, Shape.of(1)).writeValues(Selection.all(), List.of(row));
            draft.write("text", List.of(ACUTE, GRAVE, "caf\uFFFD", "café?"));
        })) {
            assertThat(file.dataset("rows").type()).isEqualTo(pair);
            assertThat(file.dataset("rows").readValues()).containsExactly(row);
            assertThat(file.dataset("text").readStrings()).containsExactly(ACUTE, GRAVE, "caf\uFFFD", "café?");
        }
    }

    record Label(String text) {}

    @Test
    void queriesAndSearchesCompareSuchTextByItsBytes() {
        try (var file = Hdf5File.createInMemory()) {
            List<Label> rows = List.of(new Label("a?"), new Label("az"), new Label("a\udce9"));
            Table<Label> table = Table.write(file, "t", Label.class, rows);

            assertThat(table.where(Condition.column("text").equalTo("a\udce9")).toList())
                    .containsExactly(rows.getLast());
            assertThat(table.search("text", "a\udce9")).isEqualTo(Slice.range(2, 3));
        }
    }

    @Test
    void anyBytesGiveTextThatGivesThemBack() {
        var random = new Random(5);
        byte[] likely = HexFormat.of().parseHex("413fc3a9e2eda0b0bfefbdf09f98f4ff80");
        for (int round = 0; round < 5000; round++) {
            byte[] bytes = new byte[random.nextInt(8)];
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = likely[random.nextInt(likely.length)];
            }
            assertThat(Utf8.encode(Utf8.decode(bytes))).isEqualTo(bytes);
        }
        assertThat(Utf8.decode("café".getBytes(ISO_8859_1))).isEqualTo(ACUTE);
    }

    @ParameterizedTest
    @ValueSource(strings = {"\uD800", "\uDC41", "\uDCC3\uDCA9"})
    void textThatWouldReadBackAsOtherTextIsRefused(String text) {
        try (var file = Hdf5File.createInMemory()) {
            assertThatIllegalArgumentException().isThrownBy(() -> file.createGroup(text));
            assertThatIllegalArgumentException().isThrownBy(() -> file.write("text", text));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {"unable to lock file", "x', errno = 13, error message = 'y", "already open for write", "checksum"
            })
    void theKindOfAnErrorDoesNotDependOnAName(String name) throws IOException {
        Path path = dir.resolve(name);
        assertFails(Kind.NOT_FOUND, () -> Hdf5File.open(path));
        Files.writeString(path, "text".repeat(500));
        assertFails(Kind.NOT_HDF5, () -> Hdf5File.open(path));
        assertFails(Kind.ALREADY_EXISTS, () -> Hdf5File.create(path));
        try (var file = Hdf5File.overwrite(path)) {
            file.write("data", new int[5000]);
        }
        Files.write(path, Arrays.copyOf(Files.readAllBytes(path), 9000));
        assertFails(Kind.CORRUPT, () -> Hdf5File.open(path));
    }
}
