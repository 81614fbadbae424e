package dev.h5slab.view;

import static dev.h5slab.space.Slice.all;
import static dev.h5slab.space.Slice.at;
import static dev.h5slab.space.Slice.from;
import static dev.h5slab.space.Slice.range;
import static dev.h5slab.type.Datatype.FLOAT16;
import static dev.h5slab.type.Datatype.FLOAT32;
import static dev.h5slab.type.Datatype.INT16;
import static dev.h5slab.type.Datatype.INT32;
import static dev.h5slab.type.Datatype.INT64;
import static dev.h5slab.type.Datatype.STRING;
import static dev.h5slab.type.Datatype.UINT16;
import static dev.h5slab.type.Datatype.UINT8;
import static java.lang.foreign.MemoryLayout.paddingLayout;
import static java.lang.foreign.MemoryLayout.sequenceLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.type.LogicalType;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class ViewTest {
    /** Each element holds its own row-major index. */
    private static View ramp(long... lengths) {
        Shape shape = Shape.of(lengths);
        return View.of(IntStream.range(0, (int) shape.elementCount()).toArray()).reshape(shape);
    }

    private static long[] values(View view) {
        long[] values = new long[(int) view.shape().elementCount()];
        view.copyTo(View.of(values).reshape(view.shape()));
        return values;
    }

    @Test
    void slicingTransposingAndFlippingPickTheRightElements() {
        View cube = ramp(2, 3, 4);
        assertThat(values(cube.slice(at(1), range(1, 3), all().step(2)))).containsExactly(16, 18, 20, 22);
        assertThat(values(cube.slice(at(0), range(0, 2)).transpose())).containsExactly(0, 4, 1, 5, 2, 6, 3, 7);
        assertThat(values(cube.flip(2).slice(at(1), at(2), from(1)))).containsExactly(22, 21, 20);
        assertThat(cube.transpose(1, 2, 0).shape()).isEqualTo(Shape.of(3, 4, 2));
        assertThat(cube.transpose(1, 2, 0).getLong(2, 3, 0)).isEqualTo(11);
        assertThat(cube.slice(at(1), at(0), at(3)).getDouble()).isEqualTo(15);
        assertThat(values(cube.slice(from(2)).flip(0))).isEmpty();
    }

    @Test
    void aViewMustLieWithinItsSegment() {
        MemorySegment segment = MemorySegment.ofArray(new byte[23]);
        Shape shape = Shape.of(3, 3);
        assertThat(View.of(segment, 0, UINT8, shape, 10, 1).offsetOf(2, 2)).isEqualTo(22);
        assertThat(View.of(segment, 20, UINT8, shape, -10, 1).offsetOf(2, 0)).isZero();
        assertThatIndexOutOfBoundsException().isThrownBy(() -> View.of(segment, 1, UINT8, shape, 10, 1));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> View.of(segment, 19, UINT8, shape, -10, 1));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> View.of(segment, 0, UINT8, shape, Long.MIN_VALUE, 1));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> View.of(segment, INT32, shape));
    }

    @Test
    void whatNoStridesCanExpressIsRefused() {
        View image = ramp(4, 6);
        List<Supplier<Object>> mistakes = List.of(
                () -> image.slice(all(), Slice.of(0, 3, 2, 2)),
                () -> image.transpose().reshape(Shape.of(24)),
                () -> image.transpose(0, 0),
                () -> image.withByteStrides(4),
                () -> image.as(INT64),
                () -> image.field("x"),
                () -> image.getLong(3),
                () -> image.getString(0, 0),
                () -> View.allocate(STRING, Shape.of(1), Arena.ofAuto()));
        assertThat(mistakes)
                .allSatisfy(mistake -> assertThatIllegalArgumentException().isThrownBy(mistake::get));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> image.getLong(0, 6));
    }

    @Test
    void aLayoutGivesAxesAPitchAndAnElement() {
        var row = structLayout(paddingLayout(4), sequenceLayout(5, JAVA_SHORT), paddingLayout(2));
        View image = View.of(MemorySegment.ofArray(new long[6]), sequenceLayout(3, row));
        assertThat(image.type()).isEqualTo(INT16);
        assertThat(image.shape()).isEqualTo(Shape.of(3, 5));
        assertThat(image.origin()).isEqualTo(4);
        assertThat(image.byteStrides()).containsExactly(16, 2);
        assertThat(image.isDense()).isFalse();
    }

    @Test
    void membersAndArraysBecomeViewsOfTheirOwn() {
        var point = structLayout(
                JAVA_INT.withName("id"), sequenceLayout(2, JAVA_INT).withName("xy"));
        View points = View.of(ramp(9).segment(), sequenceLayout(3, point));
        assertThat(values(points.field("id"))).containsExactly(0, 3, 6);
        assertThat(values(points.field("xy").expandArrays().transpose())).containsExactly(1, 4, 7, 2, 5, 8);
    }

    @Test
    void asChangesTheMeaningOfTheBytes() {
        View shorts = View.of(new short[] {-1, 0x3E00});
        assertThat(shorts.getLong(0)).isEqualTo(-1);
        assertThat(shorts.as(UINT16).getLong(0)).isEqualTo(65535);
        assertThat(shorts.as(FLOAT16).getDouble(1)).isEqualTo(1.5);
        assertThatThrownBy(() -> shorts.as(FLOAT16).getLong(1)).hasMessage("The value 1.5 does not fit int64");
    }

    @Test
    void aCopyBetweenViewsThatOverlapReadsAllBeforeItWrites() {
        View square = ramp(3, 3);
        square.copyTo(square.transpose());
        assertThat(values(square)).containsExactly(0, 3, 6, 1, 4, 7, 2, 5, 8);
        View line = ramp(5);
        line.flip(0).copyTo(line.as(FLOAT32));
        assertThat(line.segment().toArray(JAVA_FLOAT)).containsExactly(4, 3, 2, 1, 0);
    }

    @Test
    void aStrideOfZeroRepeatsASourceButCannotBeATarget() {
        View repeated = View.of(ramp(3).segment(), 0, INT32, Shape.of(2, 3), 0, 4);
        assertThat(values(repeated)).containsExactly(0, 1, 2, 0, 1, 2);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> ramp(2, 3).copyTo(repeated))
                .withMessageContaining("overlap");
    }

    @Test
    void aMisfitNamesItsValueAndItsPlace() {
        View target = View.of(new byte[200]).reshape(Shape.of(10, 20));
        Hdf5Exception failure =
                catchThrowableOfType(Hdf5Exception.class, () -> ramp(10, 20).copyTo(target));
        assertThat(failure.kind()).isEqualTo(Hdf5Exception.Kind.CONVERSION);
        assertThat(failure)
                .hasMessage("The value 128 at [6, 8] does not fit int8; use a wider type, or Overflow.SATURATE");
    }

    @Test
    void aCopyByMeaningMayOverlapButNotWriteOneElementTwice() {
        LogicalType cents = LogicalType.decimal(9, 2);
        LogicalType mills = LogicalType.decimal(9, 3);
        long[] prices = {1, 2, 3, 4};
        View view = View.of(prices);
        view.copyTo(view.flip(0), cents, mills);
        assertThat(prices).containsExactly(40, 30, 20, 10);
        assertThatThrownBy(() -> view.copyTo(View.of(new long[4]).withByteStrides(0), cents, mills))
                .isInstanceOf(IllegalArgumentException.class);
    }
}
