package dev.h5slab.view;

import static dev.h5slab.space.Slice.from;
import static dev.h5slab.space.Slice.range;
import static dev.h5slab.type.Datatype.UINT16;
import static dev.h5slab.type.Datatype.UINT8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class HyperslabTest {
    private final MemorySegment memory = Arena.ofAuto().allocate(1 << 18);

    @Test
    void aPitchBecomesTheExtentOfARow() {
        View frame = View.of(memory, UINT8, Shape.of(123, 1000)).withByteStrides(1280, 1);
        assertThat(frame.hyperslab())
                .contains(new Hyperslab(Shape.of(123, 1280), Selection.of(range(0, 123), range(0, 1000))));
    }

    @Test
    void someViewsAreNoHyperslab() {
        View image = View.of(memory, UINT16, Shape.of(4, 6));
        assertThat(List.of(
                        image.transpose(),
                        image.flip(0),
                        image.withByteStrides(13, 2),
                        image.withByteStrides(0, 2),
                        image.slice(range(0, 0)),
                        View.of(new int[4])))
                .allSatisfy(view -> assertThat(view.hyperslab()).isEmpty());
    }

    @Test
    void aTranslationSelectsTheViewsElementsInOrder() {
        var random = new Random(10);
        int translated = 0;
        for (int round = 0; round < 3000; round++) {
            long[] lengths = random.longs(1 + random.nextInt(4), 1, 5).toArray();
            long[] strides = new long[lengths.length];
            long inner = 2;
            for (int axis = lengths.length - 1; axis >= 0; axis--) {
                strides[axis] = inner * (1 + random.nextInt(2)) + (random.nextInt(4) == 0 ? random.nextInt(-2, 7) : 0);
                inner = Math.max(2, strides[axis] * lengths[axis]);
            }
            View view = View.of(memory, 4096, UINT16, Shape.of(lengths), strides);
            if (view.hyperslab().isPresent()) {
                assertSameElements(view);
                translated++;
            }
        }
        assertThat(translated).isBetween(1000, 2900);
    }

    @Test
    void everyRegionOfADenseArrayTranslates() {
        var random = new Random(11);
        for (int round = 0; round < 500; round++) {
            Shape shape = Shape.of(random.longs(1 + random.nextInt(4), 1, 8).toArray());
            Slice[] slices = new Slice[shape.rank()];
            Arrays.setAll(
                    slices, axis -> from(random.nextLong(shape.length(axis))).step(1 + random.nextInt(3)));
            assertSameElements(View.of(memory, UINT16, shape).slice(slices));
        }
    }

    private static void assertSameElements(View view) {
        Hyperslab slab = view.hyperslab().orElseThrow();
        var selected = new ArrayList<Long>();
        slab.selection().forEachRun((start, length) -> {
            long first = 0;
            for (int axis = 0; axis < start.length; axis++) {
                first = first * slab.extent().length(axis) + start[axis];
            }
            LongStream.range(first, first + length).forEach(index -> selected.add(view.origin() + 2 * index));
        });
        List<Long> expected = List.of(view.origin());
        for (int axis = 0; axis < view.shape().rank(); axis++) {
            long length = view.shape().length(axis);
            long stride = view.byteStrides()[axis];
            expected = expected.stream()
                    .flatMap(at -> LongStream.range(0, length).mapToObj(i -> at + i * stride))
                    .toList();
        }
        assertThat(selected).as("%s", view).isEqualTo(expected);
    }
}
