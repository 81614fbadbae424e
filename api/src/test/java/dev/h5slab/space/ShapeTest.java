package dev.h5slab.space;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class ShapeTest {
    @Test
    void scalarNullAndEmptyShapesDiffer() {
        assertThat(Stream.of(Shape.of(), Shape.NULL, Shape.of(0)).map(Shape::elementCount))
                .containsExactly(1L, 0L, 0L);
        assertThat(Shape.of()).isEqualTo(Shape.SCALAR).isNotEqualTo(Shape.NULL);
        assertThat(List.of(Shape.SCALAR, Shape.NULL, Shape.of(Shape.UNLIMITED, 3)))
                .hasToString("[(), null, (unlimited, 3)]");
    }

    @Test
    void aCountThatPassesALongThrowsUnlessAnAxisIsEmpty() {
        assertThatThrownBy(Shape.of(1L << 32, 1L << 31)::elementCount).isInstanceOf(ArithmeticException.class);
        assertThat(Shape.of(1L << 40, 1L << 40, 0).elementCount()).isZero();
    }

    @Test
    void aShapeSharesNoArrayWithItsCaller() {
        long[] lengths = {1, 4, 1};
        Shape shape = Shape.of(lengths);
        lengths[0] = 9;
        shape.toArray()[1] = 9;
        assertThat(shape.withLength(2, 5).squeeze()).isEqualTo(Shape.of(4, 5));
        assertThat(shape.toArray()).containsExactly(1, 4, 1);
    }

    @Test
    void negativeLengthsAndMissingAxesAreRefused() {
        assertThatIllegalArgumentException().isThrownBy(() -> Shape.of(2, -1));
        assertThatIndexOutOfBoundsException().isThrownBy(() -> Shape.of(2).length(1));
    }
}
