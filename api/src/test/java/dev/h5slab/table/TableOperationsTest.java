package dev.h5slab.table;

import static dev.h5slab.table.Condition.column;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.h5slab.Appender;
import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.storage.RawChunk;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.TransferOptions;
import dev.h5slab.storage.VirtualSource;
import dev.h5slab.type.Convert;
import dev.h5slab.type.Converter;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.RecordType;
import dev.h5slab.type.Text;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.ConcurrentModificationException;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.LongPredicate;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TableOperationsTest {
    @TempDir
    Path dir;

    private Hdf5File file;

    @BeforeEach
    void create() {
        file = Hdf5File.create(dir.resolve("a.h5"));
    }

    @AfterEach
    void close() {
        file.close();
    }

    record Fixed(long n, @Text(2) String tag) {}

    record Loose(long n, String tag) {}

    private static List<Fixed> fixed(long from, long to) {
        return LongStream.range(from, to)
                .mapToObj(n -> new Fixed(n, "t" + n % 7))
                .toList();
    }

    private static List<Loose> loose(long from, long to) {
        return LongStream.range(from, to)
                .mapToObj(n -> new Loose(n, "t" + n % 7))
                .toList();
    }

    private Table<Fixed> fixedTable(long rows, Storage storage) {
        return Table.write(file, "fixed", RecordType.of(Fixed.class), fixed(0, rows), storage);
    }

    @Test
    void aListIsWrittenWholeOrLeavesNoTable() {
        assertThat(Table.write(file, "good", Fixed.class, fixed(0, 2)).dataset().readValues())
                .hasToString("[{n=0, tag=t0}, {n=1, tag=t1}]");
        assertThatThrownBy(
                        () -> Table.write(file, "bad", Fixed.class, List.of(new Fixed(0, "a"), new Fixed(1, "long"))))
                .hasMessageContaining("Fixed.tag");
        assertThatThrownBy(() -> Table.write(file, "good", Fixed.class, fixed(0, 1)))
                .isInstanceOf(Hdf5Exception.class);
        assertThat(file.names()).containsExactly("good");
    }

    @Test
    void manyRowsAreAppendedAllOrNone() {
        Table<Fixed> fixed = fixedTable(1, Storage.chunked(4).withMaxShape(Shape.of(10)));
        fixed.appendAll(fixed(1, 7));
        assertThatThrownBy(() -> fixed.appendAll(List.of(new Fixed(7, "a"), new Fixed(8, "long"))))
                .hasMessageContaining("Fixed.tag");
        assertThatThrownBy(() -> fixed.appendAll(fixed(7, 11))).hasMessageContaining("maximum shape");
        assertThat(fixed.toList()).isEqualTo(fixed(0, 7));

        Table<Loose> loose = Table.write(file, "loose", Loose.class, loose(0, 1));
        loose.appendAll(loose(1, 20_000));
        assertThatThrownBy(() -> loose.appendAll(List.of(new Loose(0, "a"), new Loose(0, "\0"))))
                .hasMessageContaining("Loose.tag");
        assertThat(loose.toList()).isEqualTo(loose(0, 20_000));

        Dataset numbers = file.createDataset(
                "numbers", Datatype.INT8, Shape.of(0), Storage.chunked().unlimited(0));
        try (Appender<View> appender = numbers.appender()) {
            appender.appendAll(List.of(View.of(new int[] {1, 2}), View.of(new long[] {3})));
            assertThatThrownBy(() -> appender.appendAll(List.of(View.of(new int[] {4}), View.of(new int[] {300}))))
                    .hasMessageContaining("300");
        }
        assertThat(numbers.readInts()).containsExactly(1, 2, 3);
    }

    @Test
    void stringsAreAppendedToFixedAndVariableText() {
        for (Datatype type : List.of(Datatype.STRING, Datatype.utf8(4))) {
            Dataset words = file.createDataset(
                    "" + type, type, Shape.of(0), Storage.chunked(3).deflate(1).unlimited(0));
            try (Appender<String> appender = words.stringAppender()) {
                appender.append("é");
                assertThatIllegalArgumentException().isThrownBy(() -> appender.append("long\0"));
                assertThatIllegalArgumentException().isThrownBy(() -> appender.append("\uD800"));
                appender.flush();
                assertThat(words.readStrings()).containsExactly("é");
                appender.appendAll(List.of("", "😀", "last"));
            }
            assertThat(words.readStrings()).containsExactly("é", "", "😀", "last");
        }
        assertThatThrownBy(() -> file.write("numbers", new int[1]).stringAppender())
                .hasMessageContaining("dataset of text");
    }

    /** Waits for another thread that needs the appender, the dataset and libhdf5. */
    static final class Waiting implements Converter<String, Long> {
        static volatile Runnable other = () -> {};

        @Override
        public Long toStored(String value) {
            CompletableFuture.runAsync(other).orTimeout(20, TimeUnit.SECONDS).join();
            return Long.valueOf(value);
        }

        @Override
        public String fromStored(Long stored) {
            CompletableFuture.runAsync(other).orTimeout(20, TimeUnit.SECONDS).join();
            return stored.toString();
        }
    }

    @Test
    void aConverterRunsUnderNoLock() {
        record Short(@Convert(Waiting.class) String n) {}
        record Nested(Optional<Short> inner) {}
        record Wordy(@Convert(Waiting.class) String n, String word) {}
        assertConvertsUnlocked(Nested.class, new Nested(Optional.of(new Short("1"))), column("inner", "n"));
        assertConvertsUnlocked(Wordy.class, new Wordy("1", "a"), column("n"));
    }

    private <R extends Record> void assertConvertsUnlocked(Class<R> kind, R row, Condition.Column n) {
        Table<R> table = Table.create(file, kind.getSimpleName(), kind);
        try (Appender<R> appender = table.appender()) {
            Waiting.other = () -> {
                appender.flush();
                table.dataset().resize(table.dataset().shape());
            };
            appender.append(row);
            appender.appendAll(List.of(row));
            appender.flush();
            table.set(0, row);
            assertThat(table.toList())
                    .containsExactly(row, row)
                    .isEqualTo(table.where(n.equalTo(1)).toList())
                    .contains(table.get(0));
        }
    }

    @Test
    void removalKeepsTheOtherRowsInOrder() {
        var random = new Random(1);
        Table<Fixed> fixed = fixedTable(250_000, Storage.chunked(7000).shuffle().deflate(1));
        Table<Loose> loose = Table.write(file, "loose", RecordType.of(Loose.class), loose(0, 500), Storage.chunked(7));
        assertRemoves(fixed, random);
        assertRemoves(loose, random);
    }

    @Test
    void removedRunsMayBeginAndEndAnywhereAmongTheBatches() {
        var random = new Random(2);
        int chunk = 100_000;
        for (int trial = 0; trial < 12; trial++) {
            long[] all = LongStream.range(0, 450_000).toArray();
            Table<Fixed> table = Table.write(
                    file, "runs" + trial, RecordType.of(Fixed.class), fixed(0, all.length), Storage.chunked(chunk));
            // A chunk is over half a batch, so batches end where chunks do. Half of the cuts lie at or beside an end.
            long[] cuts = LongStream.concat(
                            random.longs(3, 0, all.length),
                            random.longs(3, 1, 5).map(n -> n * chunk + random.nextInt(3) - 1))
                    .sorted()
                    .toArray();
            LongPredicate removed = n ->
                    (cuts[0] <= n && n < cuts[1]) || (cuts[2] <= n && n < cuts[3]) || (cuts[4] <= n && n < cuts[5]);
            Selection runs = Selection.of(Slice.range(cuts[0], cuts[1]))
                    .union(Selection.of(Slice.range(cuts[2], cuts[3])))
                    .union(Selection.of(Slice.range(cuts[4], cuts[5])));
            long[] kept = LongStream.of(all).filter(removed.negate()).toArray();

            assertThat(table.remove(runs)).isEqualTo(all.length - kept.length);
            assertThat(table.column("n", Selection.all()).readLongs()).isEqualTo(kept);
        }
    }

    private static <R extends Record> void assertRemoves(Table<R> table, Random random) {
        var model = new ArrayList<>(table.toList());
        assertThat(table.where(column("tag").equalTo("none")).remove()).isZero();
        assertThat(table.where(column("tag").equalTo("t3")).remove()).isEqualTo((model.size() + 3) / 7);
        List<R> kept = IntStream.range(0, model.size())
                .filter(n -> n % 7 != 3)
                .mapToObj(model::get)
                .toList();
        assertThat(table.toList()).isEqualTo(kept);
        int size = kept.size();
        long[] repeated = random.longs(200, 0, size).toArray();
        Set<Long> distinct = LongStream.of(repeated).boxed().collect(Collectors.toSet());
        assertThat(table.remove(Selection.indexes(repeated))).isEqualTo(distinct.size());
        kept = IntStream.range(0, size)
                .filter(n -> !distinct.contains((long) n))
                .mapToObj(kept::get)
                .toList();
        table.remove(Selection.of(Slice.range(2, kept.size() - 3))
                .union(Selection.of(Slice.range(kept.size() - 1, kept.size()))));
        assertThat(table.toList())
                .isEqualTo(List.of(kept.get(0), kept.get(1), kept.get(kept.size() - 3), kept.get(kept.size() - 2)));
        assertThat(table.remove(Selection.all())).isEqualTo(4);
        assertThat(table.size()).isZero();
    }

    @Test
    void anInterruptEitherChangesNothingOrLetsTheRemovalFinish() {
        Table<Fixed> table = fixedTable(300_000, Storage.chunked());
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> table.where(column("n").lessThan(5)).remove()).hasMessageContaining("interrupted");
        assertThat(table.size()).isEqualTo(300_000);
        assertThat(table.remove(Selection.indexes(0))).isEqualTo(1);
        assertThat(Thread.interrupted()).isTrue();
        assertThat(table.column("n", Selection.all()).readLongs())
                .isEqualTo(LongStream.range(1, 300_000).toArray());
    }

    @Test
    void aFailurePartWaySaysWhichRowsAreLeftOver() {
        Table<Fixed> table = fixedTable(250_000, Storage.chunked(100_000).deflate(1));
        table.dataset().writeChunk(new long[] {200_000}, new RawChunk(MemorySegment.ofArray(new byte[9]), 0));
        assertThatThrownBy(() -> table.where(column("n").lessThan(10)).remove())
                .hasMessageContaining("damaged")
                .hasMessageNotContaining("part way");
        assertThatThrownBy(() -> table.remove(Selection.of(Slice.range(0, 10))))
                .hasMessageContainingAll(
                        "rows before 199990 are as they should be",
                        "from 200000 on are unchanged",
                        "no row is lost",
                        "damaged");
        assertThat(table.toList(Selection.of(Slice.range(0, 199_990)))).isEqualTo(fixed(10, 200_000));
    }

    @Test
    void removalLosesNoRowOfAnAppenderAndSearchesAgainAfterAnotherRemoval() {
        Table<Fixed> table = fixedTable(20, Storage.chunked(8));
        var once = new AtomicBoolean();
        try (Appender<Fixed> appender = table.appender()) {
            Dataset meddled = table.dataset().with(TransferOptions.defaults().withProgress((_, _) -> {
                if (!once.getAndSet(true)) {
                    table.remove(Selection.indexes(0));
                }
                appender.append(new Fixed(-1, "x"));
                appender.flush();
            }));
            appender.append(new Fixed(-2, "x"));
            assertThat(Table.open(meddled, Fixed.class)
                            .where(column("n").atLeast(3))
                            .remove())
                    .isEqualTo(17);
            appender.append(new Fixed(-3, "x"));
        }
        assertThat(table.column("n", Selection.all()).readLongs()).containsExactly(1, 2, -2, -1, -1, -3);
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1, 2})
    void aQueryRefusesToGoOnOnceItsRowsHaveMoved(int virtualLevels) {
        Table<Loose> table = Table.write(file, "loose", Loose.class, loose(0, 20_000));
        Dataset queried = table.dataset();
        for (int level = 0; level < virtualLevels; level++) {
            queried = file.concatenate("virtual" + level, 0, List.of(queried));
        }
        var found = Table.open(queried, Loose.class).where(column("tag").equalTo("t0")).stream()
                .iterator();
        assertThat(found.next().n()).isZero();
        table.remove(Selection.of(Slice.range(0, 1)));
        table.appendAll(loose(0, 1));
        assertThatThrownBy(() ->
                        found.forEachRemaining(row -> assertThat(row.tag()).isEqualTo("t0")))
                .isInstanceOf(ConcurrentModificationException.class);
    }

    @Test
    void closingTheFileLeavesNoRemovalHalfDone() {
        Path path = dir.resolve("closed.h5");
        Hdf5File closing = Hdf5File.create(path);
        Table<Fixed> table = Table.write(
                closing,
                "t",
                RecordType.of(Fixed.class),
                fixed(0, 400_000),
                Storage.chunked(1000).deflate(1));
        // A raw read does not wait for the table's lock, and so sees the first rows move.
        MemorySegment first = firstChunk(table);
        var removal = CompletableFuture.runAsync(() -> table.remove(Selection.indexes(0)));
        while (!removal.isDone() && firstChunk(table).mismatch(first) < 0) {
            Thread.onSpinWait();
        }
        closing.close();
        removal.join();
        try (Hdf5File reopened = Hdf5File.open(path)) {
            assertThat(reopened.dataset("t").column("n").readLongs())
                    .isEqualTo(LongStream.range(1, 400_000).toArray());
        }
    }

    private static MemorySegment firstChunk(Table<?> table) {
        return table.dataset()
                .readChunk(new long[1], Arena.ofAuto())
                .orElseThrow()
                .bytes();
    }

    @Test
    void aLiveTableIsSearchedAndShortened() {
        try (Hdf5File live =
                Hdf5File.create(dir.resolve("live.h5"), FileOptions.defaults().withSwmr())) {
            Table<Fixed> table = Table.create(live, "t", Fixed.class, Storage.chunked(4));
            live.startSwmr();
            Query<Fixed> first = table.where(column("tag").equalTo("t0"));
            table.appendAll(fixed(0, 7));
            assertThat(first.count()).isEqualTo(1);
            table.appendAll(fixed(7, 10));
            assertThat(first.remove()).isEqualTo(2);
            table.appendAll(fixed(10, 12));
            assertThat(table.column("n", Selection.all()).readLongs()).containsExactly(1, 2, 3, 4, 5, 6, 8, 9, 10, 11);
        }
    }

    @Test
    void aVirtualTableIsSearchedButCannotShrink() {
        Dataset source = Table.write(file, "source", Loose.class, loose(0, 10)).dataset();
        Storage twice = Storage.virtual(List.of(
                new VirtualSource(".", "/source", Selection.all(), Selection.of(Slice.range(0, 10))),
                new VirtualSource(".", "/source", Selection.all(), Selection.of(Slice.range(10, 20)))));
        Table<Loose> table = Table.open(file.createDataset("twice", source.type(), Shape.of(20), twice), Loose.class);
        Query<Loose> query =
                table.where(column("tag").equalTo("t1").and(column("n").greaterThan(1)));
        assertThat(query.selection()).isEqualTo(Selection.indexes(8, 18));
        assertThat(query.toList()).containsExactly(new Loose(8, "t1"), new Loose(8, "t1"));
        assertThatThrownBy(query::remove).hasMessageContaining("/twice is virtual");
        assertThat(table.toList()).hasSize(20).startsWith(loose(0, 10).toArray(Loose[]::new));
    }

    @Test
    void smallTablesMakeSmallFiles() {
        assertThat(fixedTable(10, Storage.chunked()).dataset().storedBytes()).isLessThanOrEqualTo(64 << 10);
    }
}
