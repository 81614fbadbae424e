package dev.h5slab.space;

import static dev.h5slab.space.Slice.all;
import static dev.h5slab.space.Slice.at;
import static dev.h5slab.space.Slice.from;
import static dev.h5slab.space.Slice.range;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.util.List;
import org.junit.jupiter.api.Test;

class SliceTest {
    @Test
    void slicesOfTheSameIndexesAreEqual() {
        assertThat(Slice.of(2, 3, 4, 3)).isEqualTo(range(2, 14)).hasSameHashCodeAs(range(2, 14));
        assertThat(range(0, 9).step(2))
                .isEqualTo(range(0, 10).step(2))
                .isEqualTo(all().step(2).within(9));
        assertThat(range(1, 50).step(2).step(3)).isEqualTo(Slice.of(1, 6, 9, 1));
        assertThat(at(3)).isNotEqualTo(range(3, 4));
    }

    @Test
    void aStepPastTheEndLeavesTheFirstIndex() {
        assertThat(Slice.of(7, 1L << 62, 2, 1).step(Long.MAX_VALUE)).isEqualTo(range(7, 8));
        assertThat(from(7).step(Long.MAX_VALUE).within(100)).isEqualTo(range(7, 8));
    }

    @Test
    void blocksCountTowardsTheLengthAndTheEnd() {
        Slice slice = Slice.of(1, 5, 3, 2);
        assertThat(slice.length()).isEqualTo(6);
        assertThat(slice.end()).isEqualTo(13);
        assertThat(List.of(slice, all(), at(4), from(2).step(3))).hasToString("[1:13:5 in blocks of 2, 0:, 4, 2::3]");
    }

    @Test
    void anOpenSliceMayStartAtTheEndButNotPastIt() {
        assertThat(from(5).within(5).length()).isZero();
        assertThatIndexOutOfBoundsException().isThrownBy(() -> from(6).within(5));
        assertThatIllegalStateException().isThrownBy(from(5)::count);
    }

    @Test
    void impossibleSlicesAreRefused() {
        assertThatIndexOutOfBoundsException().isThrownBy(() -> at(-1));
        assertThatIllegalArgumentException().isThrownBy(() -> range(3, 2));
        assertThatIllegalArgumentException().isThrownBy(() -> all().step(0));
        assertThatIllegalArgumentException().isThrownBy(() -> Slice.of(0, 2, 2, 3));
        assertThatIllegalArgumentException().isThrownBy(() -> Slice.of(0, 1L << 62, 3, 1));
    }
}
