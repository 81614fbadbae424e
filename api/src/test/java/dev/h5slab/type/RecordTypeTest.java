package dev.h5slab.type;

import static dev.h5slab.type.Datatype.BOOL;
import static dev.h5slab.type.Datatype.FLOAT16;
import static dev.h5slab.type.Datatype.FLOAT32;
import static dev.h5slab.type.Datatype.FLOAT64;
import static dev.h5slab.type.Datatype.INT16;
import static dev.h5slab.type.Datatype.INT32;
import static dev.h5slab.type.Datatype.INT64;
import static dev.h5slab.type.Datatype.INT8;
import static dev.h5slab.type.Datatype.STRING;
import static dev.h5slab.type.Datatype.UINT16;
import static dev.h5slab.type.Datatype.UINT64;
import static dev.h5slab.type.Datatype.UINT8;
import static dev.h5slab.type.Datatype.array;
import static dev.h5slab.type.Datatype.compound;
import static dev.h5slab.type.Datatype.sequence;
import static dev.h5slab.type.Datatype.utf8;
import static java.lang.foreign.MemoryLayout.paddingLayout;
import static java.lang.foreign.MemoryLayout.sequenceLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.h5slab.error.Hdf5Exception;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.time.Period;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

class RecordTypeTest {
    enum Side {
        BUY,
        SELL
    }

    record Trade(float price, @Text(1) String label, long amount) {}

    record Point(short x, short y) {}

    record Everything(
            @Name("on") boolean flag,
            @Unsigned byte bits,
            @Unsigned(16) int count,
            @Half float gain,
            char letter,
            Side side,
            @Text(4) String name,
            @Length({2, 2}) byte[] matrix,
            @Length(2) Point[] corners,
            double value) {}

    record Loose(String text, int[] numbers, @Unsigned long id, Side side, Point point) {}

    record Whole(long n) {}

    record Narrow(byte n) {}

    record Real(double n) {}

    record Flag(boolean n) {}

    record Sided(Side n) {}

    record Named(String n) {}

    private static <R extends Record> RecordType<R> over(Class<R> kind, Datatype member) {
        return RecordType.of(kind).withType(compound().add("n", member));
    }

    private static <R extends Record> String hex(RecordType<R> type, R record) {
        byte[] bytes = new byte[(int) type.type().size()];
        type.set(MemorySegment.ofArray(bytes), 0, record);
        return HexFormat.of().formatHex(bytes);
    }

    private static <R extends Record> R parse(RecordType<R> type, String hex) {
        return type.get(MemorySegment.ofArray(HexFormat.of().parseHex(hex)), 0);
    }

    @Test
    void aRecordIsAlignedAsInCAndPacksForTheFile() {
        RecordType<Trade> trades = RecordType.of(Trade.class);

        assertThat(trades.layout())
                .isEqualTo(structLayout(
                        JAVA_FLOAT.withName("price"),
                        sequenceLayout(1, JAVA_BYTE).withName("label"),
                        paddingLayout(3),
                        JAVA_LONG.withName("amount")));
        assertThat(trades.type().packed().size()).isEqualTo(13);
        assertThat(hex(trades, new Trade(1, "B", 258))).isEqualTo("0000803f" + "42000000" + "0201000000000000");
    }

    @Test
    void everyKindOfComponentHasItsTypeAndItsBytes() {
        RecordType<Everything> aligned = RecordType.of(Everything.class);
        RecordType<Everything> packed = aligned.withType(aligned.type().packed());
        Point[] corners = {new Point((short) 1, (short) -1), new Point((short) 2, (short) 3)};
        var row = new Everything(
                true, (byte) 200, 65535, 1.5f, 'A', Side.SELL, "é!", new byte[] {1, 2, 3, 4}, corners, -2);
        String bytes = "01c8ffff003e410001c3a9210001020304" + "0100ffff02000300" + "00000000000000c0";

        assertThat(packed.type())
                .isEqualTo(compound()
                        .add("on", BOOL)
                        .add("bits", UINT8)
                        .add("count", UINT16)
                        .add("gain", FLOAT16)
                        .add("letter", UINT16)
                        .add("side", EnumType.of(UINT8, "BUY", "SELL"))
                        .add("name", utf8(4))
                        .add("matrix", array(INT8, 2, 2))
                        .add("corners", array(compound().add("x", INT16).add("y", INT16), 2))
                        .add("value", FLOAT64));
        assertThat(hex(packed, row)).isEqualTo(bytes);
        assertThat(parse(packed, bytes)).usingRecursiveComparison().isEqualTo(row);
        assertThat(packed.fromValue(packed.toValue(row)))
                .usingRecursiveComparison()
                .isEqualTo(row);
    }

    @Test
    void aRecordBindsByNameToAStructWithPointersAndAnotherOrder() {
        record Order(Side side, String symbol, @Unsigned(16) int lots) {}
        RecordType<Order> orders = RecordType.of(Order.class)
                .withLayout(structLayout(
                        ADDRESS.withName("next"),
                        sequenceLayout(6, JAVA_BYTE).withName("symbol"),
                        JAVA_SHORT.withOrder(BIG_ENDIAN).withName("lots"),
                        JAVA_INT.withName("side")));

        assertThat(parse(orders, "1111111111111111" + "414200585858" + "ff01" + "01000000"))
                .isEqualTo(new Order(Side.SELL, "AB", 0xff01));
        assertThat(hex(orders, new Order(Side.BUY, "C D", 2)))
                .isEqualTo("0000000000000000" + "432044000000" + "0002" + "00000000");
    }

    @Test
    void integersKeepTheirValueAcrossWidthsAndSignsOrThrow() {
        assertThat(parse(over(Whole.class, UINT16.withOrder(BIG_ENDIAN)), "ff00")
                        .n())
                .isEqualTo(0xff00);
        assertThat(parse(over(Narrow.class, INT32), "80ffffff").n()).isEqualTo((byte) -128);
        assertThatThrownBy(() -> parse(over(Narrow.class, UINT8), "80"))
                .isInstanceOf(Hdf5Exception.class)
                .hasMessage("The value 128 of Narrow.n does not fit byte");
        assertThatThrownBy(() -> parse(over(Whole.class, UINT64), "ffffffffffffffff"))
                .hasMessageContaining("18446744073709551615");
        assertThatThrownBy(() -> hex(over(Whole.class, UINT64), new Whole(-1)))
                .hasMessage("The value -1 of Whole.n does not fit uint64");
        assertThatThrownBy(() -> hex(over(Whole.class, INT16), new Whole(32768)))
                .hasMessageContaining("32768");
    }

    @Test
    void floatsRoundOnceAndNeverToInfinity() {
        assertThat(hex(over(Real.class, FLOAT16), new Real(1 + 0x1p-11 + 0x1p-40)))
                .isEqualTo("013c");
        assertThat(hex(over(Real.class, FLOAT16), new Real(1 + 0x1p-11))).isEqualTo("003c");
        assertThat(hex(over(Real.class, FLOAT32), new Real(Double.NEGATIVE_INFINITY)))
                .isEqualTo("000080ff");
        assertThatThrownBy(() -> hex(over(Real.class, FLOAT16), new Real(70000)))
                .hasMessageContaining("Real.n");
        assertThatThrownBy(() -> hex(over(Real.class, FLOAT32), new Real(1e300)))
                .hasMessageContaining("Real.n");
    }

    @Test
    void enumsMeetByName() {
        var stored = new EnumType(INT16, Map.of("SELL", -1L, "HOLD", 0L));

        assertThat(parse(over(Sided.class, stored), "ffff").n()).isEqualTo(Side.SELL);
        assertThat(parse(over(Named.class, stored), "0000").n()).isEqualTo("HOLD");
        assertThat(hex(over(Sided.class, stored), new Sided(Side.SELL))).isEqualTo("ffff");
        assertThatThrownBy(() -> parse(over(Sided.class, stored), "0000")).hasMessageContaining("HOLD of Sided.n");
        assertThatThrownBy(() -> parse(over(Sided.class, stored), "0700")).hasMessageContaining("7, which has no name");
        assertThatThrownBy(() -> hex(over(Sided.class, stored), new Sided(Side.BUY)))
                .hasMessageContaining("BUY of Sided.n");
        assertThatIllegalArgumentException().isThrownBy(() -> over(Sided.class, INT8));
    }

    @Test
    void aBooleanIsZeroOrOne() {
        assertThat(parse(over(Flag.class, BitfieldType.of(1)), "01").n()).isTrue();
        assertThatThrownBy(() -> parse(over(Flag.class, INT8), "02")).hasMessageContaining("Flag.n");
    }

    @Test
    void thousandsOfShortStringsComeBackAsTheyWereStored() {
        for (int size : new int[] {4, 8, 9}) {
            RecordType<Named> names = over(Named.class, utf8(size));
            MemorySegment rows = MemorySegment.ofArray(new byte[5000 * size]);
            var written = new ArrayList<Named>();
            for (int i = 0; i < 5000; i++) {
                written.add(new Named(Integer.toString(i)));
                names.set(rows, (long) i * size, written.getLast());
            }
            var read = new ArrayList<Named>();
            names.forEach(rows, 0, 5000, read::add);
            assertThat(read).isEqualTo(written);
        }
    }

    @Test
    void variableLengthComponentsTravelAsValues() {
        RecordType<Loose> type = RecordType.of(Loose.class);
        var row = new Loose("α", new int[] {7, 8}, -1, Side.BUY, new Point((short) 1, (short) 2));
        Map<String, Object> value = Map.of(
                "text",
                "α",
                "numbers",
                List.of(7L, 8L),
                "id",
                new BigInteger("18446744073709551615"),
                "side",
                "BUY",
                "point",
                Map.of("x", 1L, "y", 2L));

        assertThat(type.type().member("text").type()).isEqualTo(STRING);
        assertThat(type.type().member("numbers").type()).isEqualTo(sequence(INT32));
        assertThat(type.toValue(row)).isEqualTo(value);
        assertThat(type.fromValue(value)).usingRecursiveComparison().isEqualTo(row);
        assertThatThrownBy(() -> parse(type, "00")).isInstanceOf(UnsupportedOperationException.class);
        assertThatThrownBy(() -> RecordType.of(Narrow.class).fromValue(Map.of("n", 300L)))
                .hasMessageContaining("300 of Narrow.n");
    }

    @Test
    void adaptingLeavesUnusualNumbersToTheDataset() {
        CompoundType odd = compound().add("skipped", INT8).add("n", INT32.withPrecision(12));
        CompoundType plain = compound().add("skipped", INT8).add("n", INT32);

        assertThat(RecordType.of(Whole.class).adaptedTo(odd).type())
                .isEqualTo(compound().add("n", INT64));
        assertThat(RecordType.of(Whole.class).adaptedTo(plain).type()).isEqualTo(plain.select("n"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> RecordType.of(Whole.class).withType(odd));
    }

    @Test
    void aValueThatCannotBeStoredNamesItsComponent() {
        record Outer(Point inner, @Length(2) int[] pair) {}
        RecordType<Trade> trades = RecordType.of(Trade.class);
        RecordType<Outer> outers = RecordType.of(Outer.class);
        var point = new Point((short) 0, (short) 0);

        assertThatThrownBy(() -> hex(trades, new Trade(0, null, 0))).hasMessageContaining("Trade.label is null");
        assertThatThrownBy(() -> hex(trades, new Trade(0, "AB", 0))).hasMessageContainingAll("Trade.label", "2 bytes");
        assertThatThrownBy(() -> hex(trades, new Trade(0, "é", 0))).hasMessageContainingAll("Trade.label", "2 bytes");
        assertThatThrownBy(() -> trades.toValue(new Trade(0, "AB", 0))).hasMessageContaining("Trade.label");
        assertThatThrownBy(() -> hex(outers, new Outer(null, new int[2]))).hasMessageContaining("Outer.inner is null");
        assertThatThrownBy(() -> hex(outers, new Outer(point, null))).hasMessageContaining("Outer.pair is null");
        assertThatThrownBy(() -> hex(outers, new Outer(point, new int[3]))).hasMessageContaining("Outer.pair has 3");
        assertThatThrownBy(() -> RecordType.of(Named.class).toValue(new Named("a\0b")))
                .hasMessageContaining("Named.n");
    }

    @Test
    void aRecordThatCannotBeATypeNamesItsComponent() {
        record Timed(Period when) {}
        record Misplaced(@Text(3) int n) {}
        record TooWide(@Unsigned(32) short n) {}
        record Twice(int a, @Name("a") int b) {}
        record Tree(Tree[] children) {}

        assertThatThrownBy(() -> RecordType.of(Timed.class)).hasMessageContainingAll("Timed.when", "Period");
        assertThatThrownBy(() -> RecordType.of(Misplaced.class)).hasMessageContaining("@Text on Misplaced.n");
        assertThatThrownBy(() -> RecordType.of(TooWide.class)).hasMessageContaining("@Unsigned on TooWide.n");
        assertThatThrownBy(() -> RecordType.of(Twice.class)).hasMessageContaining("Twice.b");
        assertThatThrownBy(() -> RecordType.of(Tree.class)).hasMessageContaining("Tree.children contains itself");
        assertThatThrownBy(() -> over(Trade.class, INT8)).hasMessageContainingAll("Trade.price", "[n]");
        assertThatThrownBy(() -> over(Whole.class, utf8(3))).hasMessageContainingAll("Whole.n", "utf8(3)");
    }
}
