package dev.h5slab;

import static dev.h5slab.Cases.ramp;
import static dev.h5slab.Failures.assertFails;
import static dev.h5slab.space.Slice.at;
import static dev.h5slab.space.Slice.range;
import static dev.h5slab.type.Datatype.FLOAT32;
import static dev.h5slab.type.Datatype.INT32;
import static dev.h5slab.type.Datatype.INT64;
import static dev.h5slab.type.Datatype.INT8;
import static dev.h5slab.type.Datatype.STRING;
import static dev.h5slab.type.Datatype.UINT16;
import static dev.h5slab.type.Datatype.UINT8;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.h5slab.error.Hdf5Exception.Kind;
import dev.h5slab.source.ByteSource;
import dev.h5slab.source.Snapshots;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.storage.Filter;
import dev.h5slab.storage.RawChunk;
import dev.h5slab.storage.Route;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.TransferOptions;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.Overflow;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Executor;
import java.util.concurrent.RejectedExecutionException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class TransfersTest {
    private static final Selection ALL = Selection.all();
    private static final CompoundType POINT =
            Datatype.compound().add("x", FLOAT32).add("n", INT32);

    private final Arena arena = Arena.ofConfined();
    private final Hdf5File file = Hdf5File.createInMemory();

    @AfterEach
    void close() {
        file.close();
        arena.close();
    }

    private View pitched(long pitch) {
        return View.of(arena.allocate(40 * pitch), 0, UINT16, Shape.of(40, 300), pitch, 2);
    }

    @Test
    void pitchesRegionsChannelsAndFieldsAreOneNativeCall() {
        View channel = View.allocate(UINT8, Shape.of(9, 11, 3), arena).slice(Slice.all(), Slice.all(), at(1));
        View field = View.allocate(POINT, Shape.of(50), arena).field("n");
        int name = 0;
        for (View view : List.of(pitched(640), pitched(640).slice(range(3, 9), range(20, 70)), channel, field)) {
            Dataset dataset = file.write("d" + name++, view);
            assertThat(dataset.planWrite(ALL, view).route()).isEqualTo(Route.HYPERSLAB);
            assertThat(dataset.plan(ALL, view).route()).isEqualTo(Route.HYPERSLAB);
        }
    }

    @Test
    void thePlanSaysWhyAViewIsStaged() {
        Dataset image = file.createDataset("image", UINT16, Shape.of(40, 300));
        Map<String, View> views = Map.of(
                "not a multiple", pitched(641),
                "backwards", pitched(640).flip(0),
                "transposed", View.allocate(UINT16, Shape.of(300, 40), arena).transpose(),
                "heap", View.of(new short[12_000]).as(UINT16).reshape(Shape.of(40, 300)));
        views.forEach((reason, view) -> assertThat(image.planWrite(ALL, view).toString())
                .startsWith("staged")
                .contains(reason));
    }

    @Test
    void aCallersMistakesAreNamedBeforeAnyByteMoves() {
        Dataset points = file.createDataset("points", POINT, Shape.of(4));
        View good = View.allocate(POINT, Shape.of(4), arena);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> points.read(Datatype.compound().add("y", FLOAT32), arena))
                .withMessageContainingAll("\"y\"", "[x, n]");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> points.read(View.of(good.segment().asReadOnly(), POINT, Shape.of(4))))
                .withMessageContaining("read-only");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> points.write(good.reshape(Shape.of(2, 2))))
                .withMessageContainingAll("(2, 2)", "(4)");
        assertThatIndexOutOfBoundsException().isThrownBy(() -> points.read(Selection.of(range(1, 5)), good));
        Arena gone = Arena.ofConfined();
        View dangling = View.allocate(POINT, Shape.of(4), gone);
        gone.close();
        assertThatIllegalStateException()
                .isThrownBy(() -> points.write(dangling))
                .withMessageContaining("closed");
    }

    @Test
    void aWriteWithOneMisfitStoresNothing() {
        Dataset bytes = file.createDataset("bytes", UINT8, Shape.of(2, 150), Storage.chunked(1, 10));
        View values = View.of(ramp(300)).reshape(Shape.of(2, 150));
        assertFails(Kind.CONVERSION, () -> bytes.write(values)).hasMessageContainingAll("/bytes", "256 at [1, 106]");
        assertThat(bytes.readInts()).containsOnly(0);
        bytes.with(TransferOptions.defaults().withOverflow(Overflow.SATURATE)).write(values);
        assertThat(bytes.readInts()).startsWith(0, 1).endsWith(255, 255);
    }

    @Test
    void aReadNamesTheFirstMisfitWhateverOrderTheChunksCameIn() {
        int[][] values = new int[300][300];
        values[7][290] = 70_000;
        values[8][0] = 80_000;
        Dataset dataset = file.write("ints", values, Storage.chunked(100, 100).deflate(1));
        assertFails(Kind.CONVERSION, dataset::readShorts).hasMessageContaining("70000 at [7, 290]");
        assertFails(Kind.CONVERSION, dataset.select(Selection.points(new long[] {0, 0}, new long[] {8, 0}))::readShorts)
                .hasMessageContaining("80000 at [8, 0]");
    }

    @ParameterizedTest
    @EnumSource(Route.class)
    void largeTransfersGoInPiecesAndReportProgress(Route route, @TempDir Path dir) {
        assumeTrue(route != Route.RANGES || Snapshots.hasDriver());
        Shape shape = Shape.of(5, 1000, 1001);
        int[] values = ramp(5_005_000);
        Storage storage = route == Route.CHUNKS ? Storage.chunked(2, 300, 300) : Storage.contiguous();
        try (Hdf5File disk = Hdf5File.create(dir.resolve("large.h5"))) {
            disk.write("volume", View.of(values).reshape(shape), storage);
        }
        Path path = dir.resolve("large.h5");
        try (Hdf5File disk = route == Route.RANGES ? Hdf5File.open(ByteSource.of(path)) : Hdf5File.open(path)) {
            var reports = new ArrayList<Long>();
            Dataset volume = disk.dataset("volume")
                    .with(TransferOptions.defaults().withRoute(route).withProgress((done, _) -> reports.add(done)));
            assertThat(volume.read(arena).segment().mismatch(MemorySegment.ofArray(values)))
                    .isEqualTo(-1);
            assertThat(reports).isSorted().hasSizeGreaterThan(1).endsWith(5_005_000L);

            View blocks = volume.select(Slice.all(), Slice.of(1, 7, 140, 6), Slice.of(2, 10, 99, 9))
                    .read(arena);
            assertThat(blocks.getLong(4, 839, 890)).isEqualTo((4 * 1000 + 1 + 139 * 7 + 5) * 1001 + 2 + 98 * 10 + 8);

            Dataset cancelled = volume.with(volume.options()
                    .withProgress((_, _) -> Thread.currentThread().interrupt()));
            assertFails(Kind.INTERRUPTED, () -> cancelled.read(arena));
            assertThat(Thread.interrupted()).isTrue();
        }
    }

    @Test
    void anExecutorThatRunsInlineNeverOrRefusesStillGetsTheDataRead() {
        Dataset dataset =
                file.write("ramp", ramp(200_000), Storage.chunked(10_000).deflate(1));
        Executor refusing = _ -> {
            throw new RejectedExecutionException();
        };
        for (Executor executor : List.<Executor>of(Runnable::run, _ -> {}, refusing, Thread::startVirtualThread)) {
            assertThat(dataset.with(TransferOptions.defaults()
                                    .withParallelism(4)
                                    .withExecutor(executor))
                            .readInts())
                    .isEqualTo(ramp(200_000));
        }
    }

    @Test
    void columnsMoveTogetherAndLeaveTheOtherMembers() {
        Dataset table = file.createDataset("table", POINT.add("name", STRING).add("t", INT64), Shape.of(2));
        table.writeValues(
                ALL, Datatype.compound().add("name", STRING), List.of(Map.of("name", "é"), Map.of("name", "b")));
        table.writeColumns(ALL, Map.of("n", View.of(new long[] {1, 2}), "x", View.of(new double[] {0.5, 1.5})));
        assertThat(table.select(at(0)).readValue()).isEqualTo(Map.of("x", 0.5f, "n", 1L, "name", "é", "t", 0L));
    }

    @Test
    void aRawChunkKeepsItsMaskAndAnOverwriteOfTheSameSizeDropsIt() {
        Dataset dataset = file.createDataset(
                "masked", INT32, Shape.of(8), Storage.chunked(4).shuffle());
        dataset.writeChunk(new long[] {4}, new RawChunk(MemorySegment.ofArray(new int[] {1, 2, 3, 4}), 1));
        assertThat(dataset.readInts()).containsExactly(0, 0, 0, 0, 1, 2, 3, 4);
        assertThat(dataset.readChunk(new long[] {0}, arena)).isEmpty();
        assertThat(dataset.readChunk(new long[] {4}, arena).orElseThrow().filterMask())
                .isEqualTo(1);

        dataset.write(View.of(ramp(8)));
        MemorySegment direct = arena.allocate(JAVA_INT, 8);
        DirectCalls.readInOwnType(dataset, direct);
        assertThat(direct.toArray(JAVA_INT)).isEqualTo(ramp(8));
        assertThatIllegalArgumentException().isThrownBy(() -> dataset.readChunk(new long[] {2}, arena));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> dataset.readChunk(new long[] {8}, arena));
    }

    @ParameterizedTest
    @EnumSource(names = {"CHUNKS", "STAGED"})
    void aDatasetOfOneChunkShowsItsFirstWriteAtOnce(Route route, @TempDir Path dir) {
        try (Hdf5File recent =
                Hdf5File.create(dir.resolve("one.h5"), FileOptions.defaults().withSwmr())) {
            Dataset dataset = recent.createDataset(
                    "one", INT32, Shape.of(3), Storage.chunked(3).deflate(1));
            dataset.with(TransferOptions.defaults().withRoute(route))
                    .write(Selection.indexes(1), View.of(new int[] {5}));
            assertThat(dataset.readInts()).containsExactly(0, 5, 0);
        }
    }

    @Test
    void automaticChunksAreAMebibyteOfWholeRowsOrLessForAShortList() {
        Storage growing = Storage.chunked().unlimited(0);
        assertThat(file.createDataset("frames", UINT16, Shape.of(0, 2048, 2048), growing)
                        .storage()
                        .chunkShape())
                .contains(Shape.of(1, 256, 2048));
        assertThat(file.createDataset("rows", POINT, Shape.of(0), growing)
                        .storage()
                        .chunkShape())
                .contains(Shape.of(8192));
        assertThat(file.createDataset("small", INT8, Shape.of(3, 4), Storage.chunked())
                        .storage()
                        .chunkShape())
                .contains(Shape.of(3, 4));
    }

    @Test
    void resizingStaysWithinTheMaximumShape() {
        Dataset dataset = file.write(
                "grows",
                new int[] {1, 2, 3},
                Storage.chunked(2).withMaxShape(Shape.of(5)).withFill(-1));
        dataset.resize(Shape.of(5));
        assertThat(dataset.readInts()).containsExactly(1, 2, 3, -1, -1);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> dataset.resize(Shape.of(6)))
                .withMessageContaining("(5)");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> file.write("fixed", new int[2]).resize(Shape.of(1)));
    }

    @Test
    void aFilterThatNobodyHasIsNamed() {
        assertFails(
                        Kind.MISSING_FILTER,
                        () -> file.write("x", new int[4], Storage.chunked().filter(Filter.of(31_999))))
                .hasMessageContainingAll("31999", "HDF5_PLUGIN_PATH");
        assertThat(file.contains("x")).isFalse();
    }
}
