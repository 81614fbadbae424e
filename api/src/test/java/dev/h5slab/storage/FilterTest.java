package dev.h5slab.storage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.h5slab.storage.Filter.BloscCompressor;
import dev.h5slab.storage.Filter.BloscShuffle;
import org.junit.jupiter.api.Test;

class FilterTest {
    @Test
    void textShowsTheSettingsThatAUserChooses() {
        assertThat(Filter.of(2, 8)).hasToString("shuffle");
        assertThat(Filter.deflate(4)).hasToString("deflate(4)");
        assertThat(Filter.bitshuffle()).hasToString("bitshuffle");
        assertThat(Filter.bitshuffleZstd(-2)).hasToString("bitshuffle(zstd, -2)");
        assertThat(Filter.blosc(BloscCompressor.LZ4HC, 7, BloscShuffle.BIT)).hasToString("blosc(lz4hc, 7, bitshuffle)");
        assertThat(Filter.of(40_000, 1, 2)).hasToString("filter 40000(1, 2)");
    }

    @Test
    void aStoredNameShowsOnlyForAnUnknownIdAndNeverAffectsEquality() {
        assertThat(Filter.of(40_000).withName("mine").name()).isEqualTo("mine");
        assertThat(Filter.lzf().withName("mine").name()).isEqualTo("lzf");
        assertThat(Filter.of(40_000).withName("mine"))
                .isEqualTo(Filter.of(40_000))
                .isNotEqualTo(Filter.of(40_000, 0));
    }

    @Test
    void parametersAreCopiedInAndOut() {
        int[] values = {1, 2};
        Filter filter = Filter.of(40_000, values);
        values[0] = 9;
        filter.parameters()[1] = 9;
        assertThat(filter.parameters()).containsExactly(1, 2);
    }

    @Test
    void aSettingOutOfRangeNamesTheRange() {
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Filter.deflate(10))
                .withMessage("The deflate level must be from 0 to 9, but is 10");
        assertThatIllegalArgumentException().isThrownBy(() -> Filter.zstd(23));
        assertThatIllegalArgumentException().isThrownBy(() -> Filter.bzip2(0));
        assertThatIllegalArgumentException().isThrownBy(() -> Filter.of(0));
    }
}
