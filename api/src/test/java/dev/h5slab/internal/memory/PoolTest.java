package dev.h5slab.internal.memory;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.lang.foreign.Arena;
import org.junit.jupiter.api.Test;

class PoolTest {
    private final Pool pool = new Pool(16_384, 8192, 65_536);

    @Test
    void aBlockIsLentAgainForASimilarSize() {
        Block block = pool.take(8000);
        pool.give(block);
        assertThat(pool.take(7000)).isSameAs(block);
        assertThat(pool.take(7000)).isNotSameAs(block);
    }

    @Test
    void theOldestBlocksAreFreedOnceTheBudgetIsSpent() {
        Block[] blocks = {pool.take(8192), pool.take(8192), pool.take(8192), pool.take(65_536), pool.take(70_000)};
        for (Block block : blocks) {
            pool.give(block);
        }
        assertThat(blocks)
                .extracting(block -> block.memory().scope().isAlive())
                .containsExactly(false, true, true, true, false);
    }

    @Test
    void aBufferIsAlignedAndExactlyAsLargeAsAsked() {
        try (Buffer buffer = Buffer.take(5)) {
            assertThat(buffer.segment().byteSize()).isEqualTo(5);
            assertThat(buffer.resize(100_001).byteSize()).isEqualTo(100_001);
            assertThat(buffer.segment().address() % 64).isZero();
            assertThat(Buffer.isPooled(buffer.segment().asSlice(9))).isTrue();
            assertThat(Buffer.isPooled(Arena.ofAuto().allocate(9))).isFalse();
        }
    }

    @Test
    void aBufferThatIsClosedTwiceIsNotLentToTwoUsers() {
        Buffer buffer = Buffer.take(123_456);
        buffer.close();
        buffer.close();
        assertThatThrownBy(buffer::segment).isInstanceOf(IllegalStateException.class);
        try (Buffer first = Buffer.take(123_456);
                Buffer second = Buffer.take(123_456)) {
            assertThat(first.segment().address()).isNotEqualTo(second.segment().address());
        }
    }
}
