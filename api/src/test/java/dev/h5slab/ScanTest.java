package dev.h5slab;

import static dev.h5slab.type.Datatype.FLOAT64;
import static dev.h5slab.type.Datatype.INT16;
import static dev.h5slab.type.Datatype.INT32;
import static dev.h5slab.type.Datatype.compound;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.TransferOptions;
import dev.h5slab.view.View;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ScanTest {
    private static final Path CASES = Path.of(System.getProperty("h5slab.fixtures"), "cases");

    private Hdf5File file;

    @BeforeEach
    void createFile(@TempDir Path dir) {
        file = Hdf5File.create(dir.resolve("scanned.h5"));
    }

    @AfterEach
    void closeFile() {
        file.close();
    }

    private Dataset ramp(int length) {
        View values = View.of(IntStream.range(0, length).toArray());
        return file.write("ramp", values, Storage.chunked(100_000).shuffle().deflate(1));
    }

    private static long[] values(View view) {
        return LongStream.range(0, view.shape().length(0)).map(view::getLong).toArray();
    }

    @Test
    void batchesEndAtChunksAndHoldEveryRowInOrder() {
        var starts = new ArrayList<Long>();

        for (Scan.Batch batch : ramp(700_001).scan().withRows(Slice.from(150_000))) {
            starts.add(batch.firstRow());
            assertThat(values(batch.view()))
                    .isEqualTo(LongStream.range(batch.firstRow(), Math.min(700_001, 100_000L + 200_000 * starts.size()))
                            .toArray());
        }

        assertThat(starts).containsExactly(150_000L, 300_000L, 500_000L, 700_000L);
    }

    @Test
    void aLongScanReusesAFewBuffersAndFreesThem() {
        Dataset ramp = ramp(10_000);
        for (int threads : new int[] {1, 4}) {
            var addresses = new HashSet<Long>();
            var views = new ArrayList<View>();
            LongStream.Builder seen = LongStream.builder();

            ramp.with(TransferOptions.defaults().withParallelism(threads))
                    .scan()
                    .withRows(Slice.from(3).step(7))
                    .withBatchRows(10)
                    .forEach(batch -> {
                        addresses.add(batch.view().segment().address());
                        views.add(batch.view());
                        LongStream.of(values(batch.view())).forEach(seen);
                    });

            assertThat(seen.build().toArray())
                    .isEqualTo(
                            LongStream.iterate(3, i -> i < 10_000, i -> i + 7).toArray());
            assertThat(views).hasSize(143);
            assertThat(addresses).hasSizeLessThanOrEqualTo(threads + 2);
            assertThatIllegalStateException().isThrownBy(() -> views.getFirst().getLong(0));
        }
    }

    @Test
    void chosenColumnsArriveDenseAndConverted() {
        try (Hdf5File prices = Hdf5File.open(CASES.resolve("price-table.h5"))) {
            Scan scan = prices.dataset("/T/CON").scan().withRows(Slice.range(98, 100));
            Scan.Batch own = scan.withColumns("amount", "label").iterator().next();
            Scan.Batch wide = scan.withColumns(compound().add("price", FLOAT64))
                    .iterator()
                    .next();

            assertThat(values(own.column("amount"))).containsExactly(10_000_000_098L, 10_000_000_099L);
            assertThat(own.column("amount").isDense()).isTrue();
            assertThat(own.column("label").getString(1)).isEqualTo("V");
            assertThat(wide.column("price").type()).isEqualTo(FLOAT64);
            assertThat(wide.column("price").getDouble(1)).isEqualTo(24.75);
            assertThat(scan.iterator().next().column("price").getDouble(0)).isEqualTo(24.5);
            assertThatThrownBy(() -> own.column("price")).hasMessageContaining("[amount, label]");
            assertThatThrownBy(() -> scan.withColumns("cost")).hasMessageContaining("[price, label, amount]");
        }
    }

    @Test
    void aStackIsScannedByFrames() {
        try (Hdf5File stack = Hdf5File.open(CASES.resolve("appended-frames.h5"))) {
            var corners = new ArrayList<Long>();

            stack.dataset("frames").scan().withBatchRows(1).forEach(batch -> {
                assertThat(batch.view().shape()).isEqualTo(Shape.of(1, 12, 10));
                corners.add(batch.view().getLong(0, 11, 9));
            });

            assertThat(corners).containsExactly(119L, 239L, 359L, 479L, 599L, 719L, 839L);
            assertThat(stack.dataset("not_started").scan().iterator()).isExhausted();
        }
    }

    @Test
    void aFailureArrivesAtItsOwnBatchAndEndsTheScan() {
        Iterator<Scan.Batch> batches =
                ramp(100_000).scan().withType(INT16).withBatchRows(20_000).iterator();

        assertThat(batches.next().view().getLong(19_999)).isEqualTo(19_999);
        assertThatThrownBy(batches::next).hasMessageContaining("32768");
        assertThat(batches).isExhausted();
    }

    @Test
    void closingTheFileOrInterruptingStopsAScan() {
        Scan scan = ramp(1000).scan().withBatchRows(1);

        assertThatThrownBy(() -> scan.forEach(_ -> Thread.currentThread().interrupt()))
                .hasMessageContaining("interrupted");
        assertThat(Thread.interrupted()).isTrue();
        assertThatIllegalStateException()
                .isThrownBy(() -> scan.forEach(_ -> file.close()))
                .withMessageContaining("closed");
    }

    @Test
    void progressCountsElementsOnTheCallingThread() {
        var reports = new ArrayList<List<Object>>();
        TransferOptions options = TransferOptions.defaults()
                .withProgress((done, total) -> reports.add(List.of(done, total, Thread.currentThread())));

        file.createDataset("grid", INT32, Shape.of(3, 5))
                .with(options)
                .scan()
                .withBatchRows(2)
                .forEach(_ -> {});

        Thread caller = Thread.currentThread();
        assertThat(reports).containsExactly(List.of(10L, 15L, caller), List.of(15L, 15L, caller));
    }
}
