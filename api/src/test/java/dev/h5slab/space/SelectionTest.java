package dev.h5slab.space;

import static dev.h5slab.space.Slice.all;
import static dev.h5slab.space.Slice.at;
import static dev.h5slab.space.Slice.from;
import static dev.h5slab.space.Slice.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class SelectionTest {
    /** A selection, and the row-major indexes that it should hold. */
    private record Case(Selection selection, BitSet members) {}

    private static Case randomSlab(long[] lengths, Random random) {
        Slice[] slices = new Slice[random.nextInt(6) == 0 ? random.nextInt(lengths.length) : lengths.length];
        var members = new BitSet();
        members.set(0, (int) Shape.of(lengths).elementCount());
        for (int axis = 0; axis < slices.length; axis++) {
            int length = (int) lengths[axis];
            int start = random.nextInt(length) / (1 + random.nextInt(2));
            int block = 1 + random.nextInt(Math.min(3, length - start));
            int stride = block + random.nextInt(3);
            int count = random.nextInt(20) == 0 ? 0 : 1 + random.nextInt((length - start - block) / stride + 1);
            var kept = new BitSet();
            switch (random.nextInt(6)) {
                case 0 -> {
                    slices[axis] = at(start);
                    kept.set(start);
                }
                case 1 -> {
                    slices[axis] = from(start).step(stride);
                    IntStream.iterate(start, i -> i < length, i -> i + stride).forEach(kept::set);
                }
                default -> {
                    slices[axis] = Slice.of(start, stride, count, block);
                    IntStream.range(0, count).forEach(i -> kept.set(start + i * stride, start + i * stride + block));
                }
            }
            for (int index : members.stream().toArray()) {
                members.set(index, kept.get((int) coordinate(index, axis, lengths)));
            }
        }
        return new Case(Selection.of(slices), members);
    }

    private static long coordinate(long index, int axis, long[] lengths) {
        return index / Arrays.stream(lengths).skip(axis + 1).reduce(1, (a, b) -> a * b) % lengths[axis];
    }

    private static Case randomCase(long[] lengths, int depth, Random random) {
        if (depth == 0 || random.nextInt(4) == 0) {
            return random.nextInt(15) == 0 ? new Case(Selection.none(), new BitSet()) : randomSlab(lengths, random);
        }
        Case left = randomCase(lengths, depth - 1, random);
        return combine(left, random.nextInt(4), randomCase(lengths, depth - 1, random));
    }

    /** A chain as a loop builds it, with runs of one operator, and the operands on either side. */
    private static Case randomChain(long[] lengths, Random random) {
        Case chain = randomSlab(lengths, random);
        int operator = 0;
        for (int step = random.nextInt(60); step > 0; step--) {
            operator = random.nextInt(3) == 0 ? operator : random.nextInt(4);
            Case operand = randomCase(lengths, random.nextInt(2), random);
            chain = random.nextInt(4) == 0 ? combine(operand, operator, chain) : combine(chain, operator, operand);
        }
        return chain;
    }

    private static Case combine(Case left, int operator, Case right) {
        BitSet members = left.members();
        Selection combined = switch (operator) {
            case 0 -> {
                members.or(right.members());
                yield left.selection().union(right.selection());
            }
            case 1 -> {
                members.and(right.members());
                yield left.selection().intersect(right.selection());
            }
            case 2 -> {
                members.andNot(right.members());
                yield left.selection().minus(right.selection());
            }
            default -> {
                members.xor(right.members());
                yield left.selection().xor(right.selection());
            }
        };
        return new Case(combined, members);
    }

    @Test
    void anyExpressionCountsBoundsAndWalksLikeASetOfBits() {
        var random = new Random(8);
        for (int round = 0; round < 1500; round++) {
            long[] lengths = random.longs(1 + random.nextInt(3), 1, 10).toArray();
            if (round % 10 == 0) {
                lengths[lengths.length - 1] = 150; // long enough for strides that are not kept as spans
            }
            Case model = round % 3 == 0 ? randomChain(lengths, random) : randomCase(lengths, 3, random);
            Selection selection = model.selection().within(Shape.of(lengths));
            assertThat(selection.elementCount()).isEqualTo(model.members().cardinality());
            assertThat(walk(selection, lengths))
                    .isEqualTo(model.members().stream().asLongStream().boxed().toList());
            Slice[] box = new Slice[lengths.length];
            Arrays.setAll(box, axis -> {
                var spread = model.members().stream()
                        .mapToLong(i -> coordinate(i, axis, lengths))
                        .summaryStatistics();
                return spread.getCount() == 0 ? null : range(spread.getMin(), spread.getMax() + 1);
            });
            assertThat(selection.bounds()).isEqualTo(model.members().isEmpty() ? Selection.none() : Selection.of(box));
        }
    }

    private static List<Long> walk(Selection selection, long[] lengths) {
        var indexes = new ArrayList<Long>();
        selection.forEachRun((start, length) -> {
            long first = 0;
            for (int axis = 0; axis < lengths.length; axis++) {
                first = first * lengths[axis] + start[axis];
            }
            LongStream.range(first, first + length).forEach(indexes::add);
        });
        return indexes;
    }

    private static List<String> runs(Selection selection) {
        var runs = new ArrayList<String>();
        selection.forEachRun((start, length) -> runs.add(Arrays.toString(start) + "+" + length));
        return runs;
    }

    @Test
    void neighboursJoinIntoOneRun() {
        Selection joined =
                Selection.of(range(0, 4)).union(Selection.of(range(4, 6))).union(Selection.of(at(9)));
        assertThat(runs(joined)).containsExactly("[0]+6", "[9]+1");
    }

    @Test
    void longChainsNeedNoDeepStack() {
        int count = 30_000;
        List<Selection> boxes = IntStream.range(0, count)
                .mapToObj(i -> Selection.box(new long[] {3L * i, 2L * i}, Shape.of(2, 2)))
                .toList();
        Selection forwards = Selection.none();
        Selection backwards = Selection.none();
        Selection rest = Selection.all();
        for (Selection box : boxes) {
            forwards = forwards.union(box);
            backwards = box.union(backwards);
            rest = rest.minus(box);
        }
        assertThat(Selection.unionOf(boxes)).isEqualTo(forwards).hasSameHashCodeAs(forwards);
        assertThat(forwards).isNotEqualTo(backwards).hasToString("a combination of 30000 slabs from [0:2, 0:2]");
        assertThat(runs(backwards)).hasSize(2 * count).endsWith("[89998, 59998]+2");
        assertThat(forwards.bounds()).isEqualTo(Selection.of(range(0, 3 * count - 1), range(0, 2 * count)));
        assertThat(rest.within(Shape.of(100_000, 100_000)).elementCount()).isEqualTo(10_000_000_000L - 4 * count);
        assertThat(Selection.unionOf(List.of())).isEqualTo(Selection.none());
    }

    @Test
    void aRunMayReachTheLastIndex() {
        long last = Long.MAX_VALUE - 1;
        assertThat(runs(Selection.of(at(last)).union(Selection.of(at(last - 1)))))
                .containsExactly("[" + (last - 1) + "]+2");
    }

    @Test
    void pointsKeepTheirOrderAndMayRepeat() {
        Selection points = Selection.points(new long[] {2, 1}, new long[] {2, 2}, new long[] {0, 3}, new long[] {2, 1});
        assertThat(runs(points)).containsExactly("[2, 1]+2", "[0, 3]+1", "[2, 1]+1");
        assertThat(points.shape()).isEqualTo(Shape.of(4));
        assertThat(points.bounds()).isEqualTo(Selection.of(range(0, 3), range(1, 4)));
        assertThatIllegalArgumentException().isThrownBy(() -> points.union(Selection.all()));
        assertThatIllegalArgumentException().isThrownBy(() -> Selection.points(new long[] {1}, new long[] {1, 2}));
    }

    @Test
    void aHugeSelectionCountsItselfWithoutWalking() {
        long side = 3_000_000_000L;
        Selection frame = Selection.all().minus(Selection.of(range(1, side - 1), range(1, side - 1)));
        assertThat(frame.within(Shape.of(side, side)).elementCount()).isEqualTo(4 * side - 4);
        assertThat(Selection.of(all().step(2), at(5))
                        .within(Shape.of(side, side))
                        .shape())
                .isEqualTo(Shape.of(side / 2));
    }

    @Test
    void nothingIsClipped() {
        Shape shape = Shape.of(4, 5);
        for (Selection outside : List.of(
                Selection.of(at(4)),
                Selection.along(1, from(6)),
                Selection.box(new long[] {2, 2}, Shape.of(2, 4)),
                Selection.points(new long[] {0, 5}),
                Selection.all().minus(Selection.of(range(0, 5))))) {
            assertThatIndexOutOfBoundsException()
                    .isThrownBy(() -> outside.within(shape))
                    .withMessageContaining("(4, 5)");
        }
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Selection.along(2, all()).within(shape));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Selection.indexes(1).within(shape));
    }

    @Test
    void allHasNoSizeUntilItMeetsAShape() {
        assertThatIllegalStateException().isThrownBy(Selection.all()::elementCount);
        assertThatIllegalStateException().isThrownBy(Selection.of(from(1))::elementCount);
        assertThat(runs(Selection.all().within(Shape.SCALAR))).containsExactly("[]+1");
        assertThat(Selection.all().within(Shape.NULL)).isEqualTo(Selection.none());
        assertThat(runs(Selection.all().within(Shape.of(3, 0)))).isEmpty();
    }
}
