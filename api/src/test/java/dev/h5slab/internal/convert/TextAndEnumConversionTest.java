package dev.h5slab.internal.convert;

import static dev.h5slab.type.Datatype.BOOL;
import static dev.h5slab.type.Datatype.INT16;
import static dev.h5slab.type.Datatype.INT32;
import static dev.h5slab.type.Datatype.INT64;
import static dev.h5slab.type.Datatype.INT8;
import static dev.h5slab.type.Datatype.UINT16;
import static dev.h5slab.type.Datatype.UINT64;
import static dev.h5slab.type.Datatype.UINT8;
import static dev.h5slab.type.Datatype.array;
import static dev.h5slab.type.Datatype.ascii;
import static dev.h5slab.type.Datatype.utf8;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.fail;

import dev.h5slab.space.Shape;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.type.FixedStringType;
import dev.h5slab.type.FixedStringType.Padding;
import dev.h5slab.type.IntegerType;
import dev.h5slab.type.Overflow;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class TextAndEnumConversionTest {
    private static final byte[] ALPHABET = {0, 0, ' ', 'a', 1, (byte) 0x80, (byte) 0xFF};

    @Test
    void textArrivesWholeWithTheTargetsPaddingOrDoesNotFit() {
        var random = new Random(3);
        var types = new ArrayList<FixedStringType>();
        for (int size : new int[] {1, 2, 3, 7, 8, 9, 70}) {
            Stream.of(Padding.values()).forEach(padding -> types.add(utf8(size).withPadding(padding)));
        }
        for (FixedStringType from : types) {
            for (FixedStringType to : types) {
                for (int i = 0; i < 30 && !from.equals(to); i++) {
                    byte[] field = new byte[(int) from.size()];
                    Arrays.fill(field, random.nextBoolean() ? 0 : (byte) ' ');
                    for (int at = random.nextInt(Math.min(field.length, 10) + 1) - 1; at >= 0; at--) {
                        field[at] = ALPHABET[random.nextInt(ALPHABET.length)];
                    }
                    compare(from, to, field);
                }
            }
        }
    }

    private static void compare(FixedStringType from, FixedStringType to, byte[] field) {
        String text = strip(new String(field, ISO_8859_1), from.padding());
        String pad = to.padding() == Padding.SPACE_PADDED ? " " : "\0";
        String padded = (text + pad.repeat((int) to.size())).substring(0, (int) to.size());
        Conversion conversion = Conversion.reading(from, to, Overflow.SATURATE);
        byte[] target = "#".repeat((int) to.size() + 2).getBytes(ISO_8859_1);
        String actual;
        try {
            conversion.copy(MemorySegment.ofArray(field), 0, 0, MemorySegment.ofArray(target), 1, 0, 1);
            actual = new String(target, ISO_8859_1);
        } catch (MisfitException misfit) {
            actual = null;
        }
        String expected = strip(padded, to.padding()).equals(text) ? "#" + padded + "#" : null;
        if (!Objects.equals(actual, expected)) {
            fail(
                    "%s to %s: %s gave %s",
                    from, to, Arrays.toString(field), actual == null ? "a misfit" : Arrays.toString(target));
        }
    }

    private static String strip(String field, Padding padding) {
        String tail = switch (padding) {
            case NULL_TERMINATED -> "(?s)\0.*";
            case NULL_PADDED -> "\0+\\z";
            case SPACE_PADDED -> "[\0 ]+\\z";
        };
        return field.replaceFirst(tail, "");
    }

    @Test
    void manyLongFieldsConvertAcrossBlocks() {
        try (Arena arena = Arena.ofConfined()) {
            FixedStringType fortran = ascii(20).withPadding(Padding.SPACE_PADDED);
            View source = View.allocate(fortran, Shape.of(1000), arena);
            IntStream.range(0, 1000).forEach(i -> fortran.set(source.segment(), 20L * i, "row " + i));
            View target = View.allocate(ascii(9), source.shape(), arena);
            source.copyTo(target.flip(0));
            IntStream.range(0, 1000)
                    .forEach(i -> assertThat(target.getString(999 - i)).isEqualTo("row " + i));
            assertThatThrownBy(() -> source.copyTo(View.allocate(ascii(6), source.shape(), arena)))
                    .hasMessageContaining("\"row 100\" at [100]");
        }
    }

    @Test
    void bytesAndTextConvertBothWays() {
        View bytes = View.of(MemorySegment.ofArray(new byte[] {'h', 'i', 0}), array(INT8, 3), Shape.SCALAR);
        View text = View.of(MemorySegment.ofArray(new byte[2]), ascii(2), Shape.SCALAR);
        bytes.copyTo(text);
        assertThat(text.getString()).isEqualTo("hi");
        byte[] back = {9, 9, 9, 9};
        text.copyTo(View.of(MemorySegment.ofArray(back), array(UINT8, 4), Shape.SCALAR));
        assertThat(back).containsExactly('h', 'i', 0, 0);
    }

    @Test
    void enumsMeetByNameAndANamelessValueNeverGainsAName() {
        var random = new Random(4);
        for (int round = 0; round < 400; round++) {
            // Members far apart are looked up, and those close together are in a table.
            long spacing = round % 2 == 0 ? 1 : 3000;
            EnumType source = randomEnum(random, spacing);
            EnumType to = round % 5 == 0
                    ? new EnumType(INT32.withOrder(BIG_ENDIAN), source.members())
                    : randomEnum(random, spacing);
            for (long value = source.base().signed() ? -3 * spacing : 0; value < 8 * spacing; value += spacing) {
                String name = nameOf(source, value);
                boolean inRange = value >= 0 || to.base().signed();
                Long byName = name != null
                        ? to.members().get(name)
                        : nameOf(to, value) == null && inRange ? (Long) value : null;
                assertThat(convert(source, source.base(), value, to))
                        .as("%s of %s to %s", value, source, to)
                        .isEqualTo(byName);
                assertThat(convert(source.base(), source.base(), value, to))
                        .isEqualTo(nameOf(to, value) == null ? null : value);
            }
        }
    }

    private static EnumType randomEnum(Random random, long spacing) {
        IntegerType base =
                List.of(INT16, UINT16.withOrder(BIG_ENDIAN), INT64, UINT64).get(random.nextInt(4));
        var values = new ArrayList<>(base.signed() ? List.of(-2L, -1L, 0L, 1L, 4L) : List.of(0L, 1L, 2L, 4L, 5L));
        Collections.shuffle(values, random);
        var members = new LinkedHashMap<String, Long>();
        for (int i = random.nextInt(3); i < 4; i++) {
            members.put("M" + i, values.get(i) * spacing);
        }
        return new EnumType(base, members);
    }

    private static String nameOf(EnumType type, long value) {
        return type.members().keySet().stream()
                .filter(name -> type.members().get(name) == value)
                .findAny()
                .orElse(null);
    }

    private static Long convert(Datatype from, IntegerType base, long value, EnumType to) {
        MemorySegment memory = MemorySegment.ofArray(new long[2]);
        NumberModel.store(base, memory, 0, BigInteger.valueOf(value));
        try {
            Conversion.reading(from, to, Overflow.SATURATE).copy(memory, 0, 0, memory, 8, 0, 1);
        } catch (MisfitException misfit) {
            return null;
        }
        return NumberModel.decode(to.base(), NumberModel.load(to.base(), memory, 8))
                .decimal()
                .longValueExact();
    }

    @Test
    void onlyZeroAndOneAreBooleans() {
        byte[] flags = new byte[3];
        View.of(new int[] {1, 0, 1}).copyTo(View.of(flags).as(BOOL));
        assertThat(flags).containsExactly(1, 0, 1);
        assertThatThrownBy(() ->
                        View.of(new int[] {1, 256, 2}).copyTo(View.of(flags).as(BOOL)))
                .hasMessageContaining("256 at [1] does not fit bool");
    }
}
