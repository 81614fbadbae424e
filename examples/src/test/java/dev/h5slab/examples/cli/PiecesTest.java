package dev.h5slab.examples.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import java.util.ArrayList;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class PiecesTest {
    @Test
    void piecesAreBoundedAndGiveEveryElementInOrder() {
        var random = new Random(3);
        for (int round = 0; round < 500; round++) {
            Shape shape = Shape.of(random.longs(random.nextInt(1, 5), 1, 6).toArray());
            long most = random.nextLong(1, 40);
            var indexes = new ArrayList<Long>();
            for (Selection piece :
                    Pieces.of(shape, most).map(p -> p.within(shape)).toList()) {
                assertThat(piece.elementCount()).isBetween(1L, most);
                piece.forEachRun((start, length) -> {
                    long first = 0;
                    for (int axis = 0; axis < start.length; axis++) {
                        first = first * shape.length(axis) + start[axis];
                    }
                    LongStream.range(first, first + length).forEach(indexes::add);
                });
            }
            assertThat(indexes)
                    .isEqualTo(LongStream.range(0, shape.elementCount()).boxed().toList());
        }
    }
}
