package dev.h5slab;

import static dev.h5slab.Failures.assertFails;
import static dev.h5slab.type.Datatype.INT8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.h5slab.error.Hdf5Exception.Kind;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.storage.Filter;
import dev.h5slab.storage.RawChunk;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.StoredChunk;
import dev.h5slab.type.Datatype;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RawChunksTest {
    private static final FileOptions SWMR = FileOptions.defaults().withSwmr();
    private static final Filter UNKNOWN = Filter.of(40_001, 7, 8);

    @TempDir
    Path dir;

    private static RawChunk raw(int mask, int... values) {
        byte[] bytes = new byte[values.length];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = (byte) values[i];
        }
        return new RawChunk(MemorySegment.ofArray(bytes), mask);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void storedChunksAreListedRightlyForEveryIndex(boolean newFormat) {
        var random = new Random(5);
        var expected = new ArrayList<List<StoredChunk>>();
        Path path = dir.resolve("listed.h5");
        try (Hdf5File file = Hdf5File.create(path, newFormat ? SWMR : FileOptions.defaults())) {
            for (int round = 0; round < 120; round++) {
                expected.add(writeSomeChunks(file, "d" + round, random));
                assertThat(file.dataset("d" + round).storedChunks()).isEqualTo(expected.getLast());
            }
        }
        try (Hdf5File file = Hdf5File.open(path)) {
            for (int round = 0; round < expected.size(); round++) {
                assertThat(file.dataset("d" + round).storedChunks()).isEqualTo(expected.get(round));
            }
        }
    }

    /** Each axis is fixed, bounded or unlimited, which between them lead to every kind of index. */
    private static List<StoredChunk> writeSomeChunks(Hdf5File file, String name, Random random) {
        int rank = 1 + random.nextInt(3);
        long[] lengths = random.longs(rank, 1, rank == 1 ? 600 : 16).toArray();
        long[] chunk = LongStream.of(lengths)
                .map(length -> Math.min(length, 1 + random.nextInt(3)))
                .toArray();
        long[] max = LongStream.of(lengths)
                .map(length -> new long[] {length, length + 5, Shape.UNLIMITED}[random.nextInt(3)])
                .toArray();
        chunk = random.nextInt(10) == 0 ? lengths : chunk;
        boolean filtered = random.nextBoolean();
        Storage storage = Storage.chunked(chunk).withMaxShape(Shape.of(max));
        Dataset data = file.createDataset(name, INT8, Shape.of(lengths), filtered ? storage.deflate(1) : storage);

        var written = new TreeMap<long[], StoredChunk>(Arrays::compare);
        for (int count = random.nextInt(4) == 0 ? 300 : random.nextInt(5); count > 0; count--) {
            long[] origin = new long[rank];
            for (int axis = 0; axis < rank; axis++) {
                origin[axis] = random.nextLong(lengths[axis]) / chunk[axis] * chunk[axis];
            }
            int size = filtered ? 1 + random.nextInt(40) : (int) Shape.of(chunk).elementCount();
            int mask = filtered && random.nextInt(8) == 0 ? 1 : 0;
            data.writeChunk(origin, raw(mask, new int[size]));
            written.put(origin, new StoredChunk(origin, size, mask));
        }
        return List.copyOf(written.values());
    }

    @Test
    void aVastSparseDatasetListsItsFewChunksThoughTheyAreStillCached() {
        try (Hdf5File file = Hdf5File.createInMemory()) {
            long side = 1L << 30;
            Dataset data = file.createDataset("d", Datatype.STRING, Shape.of(side, side), Storage.chunked(2, 2));
            data.writeValues(Selection.points(new long[] {side - 1, 5}, new long[] {3, side - 1}), List.of("a", "b"));

            assertThat(data.storedChunks())
                    .containsExactly(
                            new StoredChunk(new long[] {2, side - 2}, 64, 0),
                            new StoredChunk(new long[] {side - 2, 4}, 64, 0));
            assertThatIllegalStateException().isThrownBy(file.write("plain", new int[2])::storedChunks);
        }
    }

    @Test
    void appendedChunksGrowTheDatasetUnderSwmrToo() {
        try (Hdf5File file = Hdf5File.create(dir.resolve("run.h5"), SWMR)) {
            Dataset frames = file.createDataset(
                    "frames",
                    INT8,
                    Shape.of(0, 2),
                    Storage.chunked(1, 2).deflate(1).unlimited(0));
            Dataset tiles = file.createDataset(
                    "tiles", INT8, Shape.of(3, 0), Storage.chunked(2, 1).unlimited(1));
            file.startSwmr();
            frames.appendChunk(raw(1, 1, 2));
            try (Appender<View> appender = frames.appender()) {
                appender.append(View.of(new byte[] {3, 4}));
            }
            frames.appendChunk(
                    frames.readChunk(new long[] {1, 0}, Arena.ofAuto()).orElseThrow());
            tiles.appendChunk(raw(0, 1, 2), raw(0, 3, 0));
            tiles.appendChunk(raw(0, 4, 5), raw(0, 6, 0));

            assertThat(frames.readInts()).containsExactly(1, 2, 3, 4, 3, 4);
            assertThat(tiles.readInts()).containsExactly(1, 4, 2, 5, 3, 6);
        }
    }

    @Test
    void threadsThatAppendChunksLoseNone() {
        try (Hdf5File file = Hdf5File.createInMemory()) {
            Dataset data = file.createDataset(
                    "d", INT8, Shape.of(0), Storage.chunked(1).unlimited(0));
            IntStream.range(0, 100).parallel().forEach(i -> data.appendChunk(raw(0, i)));
            assertThat(data.readInts())
                    .containsExactlyInAnyOrder(IntStream.range(0, 100).toArray());
        }
    }

    @Test
    void aChunkThatCannotBeAppendedChangesNothing() {
        try (Hdf5File file = Hdf5File.createInMemory()) {
            Dataset data = file.write("d", new byte[] {9}, Storage.chunked(2).withMaxShape(Shape.of(3)));
            assertThatIllegalStateException()
                    .isThrownBy(() -> data.appendChunk(raw(0, 1, 2)))
                    .withMessageContaining("inside a chunk");
            data.resize(Shape.of(2));
            assertThatIllegalArgumentException().isThrownBy(() -> data.appendChunk(raw(0, 1)));
            assertThatIllegalArgumentException().isThrownBy(data::appendChunk).withMessageContaining("not 0");
            try (Arena elsewhere = Arena.ofConfined()) {
                var foreign = new RawChunk(elsewhere.allocate(2), 0);
                assertThat(CompletableFuture.runAsync(() -> data.appendChunk(foreign), task -> new Thread(task).start())
                                .handle((_, failure) -> failure)
                                .join())
                        .hasCauseInstanceOf(WrongThreadException.class);
            }
            assertThat(data.readInts()).containsExactly(9, 0);

            data.appendChunk(raw(0, 1, 2));
            assertFails(Kind.LIMIT, () -> data.appendChunk(raw(0, 1, 2)));
            assertThat(data.readInts()).containsExactly(9, 0, 1);
        }
    }

    @Test
    void aFilterThatNobodyHereCanRunTakesRawChunksAlone() {
        Path path = dir.resolve("unknown.h5");
        Storage storage = Storage.chunked(2).filter(UNKNOWN).unlimited(0).withFill(5);
        try (Hdf5File file = Hdf5File.create(path)) {
            assertFails(Kind.MISSING_FILTER, () -> file.createDataset("d", INT8, Shape.of(0), storage));
            assertFails(Kind.MISSING_FILTER, () -> file.write("d", new byte[2], storage.withMissingFiltersAllowed()));
            assertFails(
                    Kind.MISSING_FILTER,
                    () -> file.createDataset(
                            "d",
                            Datatype.STRING,
                            Shape.of(2),
                            Storage.chunked(2).filter(UNKNOWN).withMissingFiltersAllowed()));
            assertThat(file.names()).isEmpty();
            file.createDataset("d", INT8, Shape.of(0), storage.withMissingFiltersAllowed())
                    .appendChunk(raw(0, 1, 2, 3));
        }
        try (Hdf5File file = Hdf5File.openWritable(path)) {
            Dataset data = file.dataset("d");
            data.appendChunk(raw(0, 4));
            for (Runnable call : List.<Runnable>of(
                    () -> data.write(View.of(new byte[4])),
                    () -> data.writeValues(Selection.indexes(1), List.of(1)),
                    data::appender,
                    () -> data.resize(Shape.of(3)),
                    data::readInts)) {
                assertFails(Kind.MISSING_FILTER, call).hasMessageContaining("filter 40001");
            }
            Dataset copy = (Dataset) file.copy(data, "copy");
            assertThat(copy.storage().filters()).containsExactly(UNKNOWN);
            assertThat(copy.storedChunks())
                    .containsExactly(new StoredChunk(new long[] {0}, 3, 0), new StoredChunk(new long[] {2}, 1, 0));
        }
    }
}
