package dev.h5slab.table;

import static dev.h5slab.space.Slice.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.h5slab.Appender;
import dev.h5slab.Hdf5File;
import dev.h5slab.type.Name;
import dev.h5slab.type.Unsigned;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The expected values follow from src/fixtures/tables/make_tables.py. */
class ForeignTableTest {
    private static final Path FIXTURES = Path.of(System.getProperty("h5slab.fixtures"));

    @TempDir
    Path dir;

    private Hdf5File copyOf(String name) throws IOException {
        return Hdf5File.openWritable(Files.copy(FIXTURES.resolve(name), dir.resolve("copy.h5")));
    }

    private static <R extends Record> void assertAppends(Table<R> table, R record) {
        List<R> before = table.toList();
        try (Appender<R> appender = table.appender()) {
            appender.append(record);
        }
        assertThat(table.get(before.size())).usingRecursiveComparison().isEqualTo(record);
        assertThat(table.stream(range(0, before.size())).toList())
                .usingRecursiveComparison()
                .isEqualTo(before);
    }

    @Test
    void aPyTablesTableReadsAndGrows() throws IOException {
        enum Colour {
            BLUE,
            GREEN,
            RED
        }
        record Complex(double r, double i) {}
        record Place(double y, double x) {}
        record Particle(
                String name, int count, boolean valid, Colour colour, float[] matrix, Complex wave, Place place) {}
        try (Hdf5File file = copyOf("tables/pytables.h5")) {
            Table<Particle> table = Table.open(file.dataset("particles"), Particle.class);
            float[] matrix = {35, 1, 2, 3};
            var expected =
                    new Particle("p35", 60035, true, Colour.BLUE, matrix, new Complex(35, -1), new Place(-35, 17.5));

            assertThat(table.size()).isEqualTo(40);
            assertThat(table.get(35)).usingRecursiveComparison().isEqualTo(expected);
            assertAppends(table, expected);
        }
    }

    @Test
    void aPandasTableReadsAndIsSearchedByTime() throws IOException {
        record Quote(
                @Name("index") long time,
                @Name("values_block_0") double price,
                @Name("values_block_1") int size,
                String venue) {}
        try (Hdf5File file = copyOf("tables/pandas.h5")) {
            Table<Quote> table = Table.open(file.dataset("quotes/table"), Quote.class);
            long time = 1_577_836_805_000_000_000L;

            assertThat(table.stream(table.search("index", time, time + 1_000_000_001L)))
                    .containsExactly(new Quote(time, 1.25, 500, "X2"), new Quote(time + 1_000_000_000, 1.5, 600, "X0"));
            assertAppends(table, new Quote(Long.MAX_VALUE, 1, 2, "Y"));
        }
    }

    @Test
    void aPaddedH5pyTableWithUnusualNumbersReadsAndGrows() throws IOException {
        record Row(
                boolean ok,
                @Unsigned long id,
                float gain,
                String side,
                @Name("long") double extended) {}
        record Signed(long id) {}
        try (Hdf5File file = copyOf("tables/h5py.h5")) {
            Table<Row> table = Table.open(file.dataset("padded"), Row.class);

            assertThat(table.get(3)).isEqualTo(new Row(true, Long.MIN_VALUE + 3, 1.5f, "SELL", 3.25));
            assertAppends(table, new Row(false, -1, 0.25f, "BUY", 0.1));
            assertThatThrownBy(() -> Table.open(table.dataset(), Signed.class).toList())
                    .hasMessageContaining("9223372036854775808 of Signed.id");
        }
    }

    @Test
    void anH5pyTableWithVariableLengthMembersReadsWholeOrInPart() throws IOException {
        record Row(int id, String note, short[] samples, boolean ok) {}
        record Part(boolean ok, long id) {}
        try (Hdf5File file = copyOf("tables/h5py.h5")) {
            Table<Row> table = Table.open(file.dataset("loose"), Row.class);
            Table<Part> part = Table.open(table.dataset(), Part.class);

            assertThat(part.stream().filter(Part::ok)).containsExactly(new Part(true, 2));
            part.set(2, new Part(false, 22));
            assertThat(table.get(2))
                    .usingRecursiveComparison()
                    .isEqualTo(new Row(22, "éé", new short[] {200, 201}, false));
            assertAppends(table, new Row(4, "four", new short[] {255}, true));
            assertAppends(part, new Part(true, 5));
            assertThat(table.get(5)).usingRecursiveComparison().isEqualTo(new Row(5, "", new short[0], true));
        }
    }

    @Test
    void aTableOfTheCTableApiReadsAndGrows() throws IOException {
        record Site(
                @Name("Name") String name, @Name("Latitude") double latitude) {}
        try (Hdf5File file = copyOf("tables/c-table-api.h5")) {
            Table<Site> table = Table.open(file.dataset("weather"), Site.class);

            assertThat(table.get(7)).isEqualTo(new Site("site 7", 70));
            assertAppends(table, new Site("pole", 90));
        }
    }

    @Test
    void aOneByteTerminatedLabelKeepsItsLetter() {
        record Trade(float price, String label, long amount) {}
        try (Hdf5File file = Hdf5File.open(FIXTURES.resolve("cases/price-table.h5"))) {
            assertThat(Table.open(file.dataset("/T/CON"), Trade.class).toList())
                    .hasSize(100)
                    .endsWith(new Trade(24.75f, "V", 10_000_000_099L));
        }
    }
}
