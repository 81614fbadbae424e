package dev.h5slab.internal.convert.loop;

import static org.assertj.core.api.Assertions.assertThat;

import java.lang.foreign.MemorySegment;
import java.util.List;
import org.junit.jupiter.api.Test;

class KernelTest {
    @Test
    void onlyALoopThatHasDoneMuchWorkGetsAHiddenClass() {
        var cell = new Cell(7, true);
        var moves = Moves.of(List.of(new Move(0, cell, WordConverter.SAME, 0, cell)));
        var constants = new LoopConstants(moves, 63, 61, MemorySegment.class, MemorySegment.class);
        var general = new SegmentLoop(constants);
        assertThat(LoopSpecializer.of(constants).loopFor(LoopSpecializer.WORTH_A_CLASS - 1, general))
                .isSameAs(general);
        assertThat(LoopSpecializer.of(constants)
                        .loopFor(LoopSpecializer.WORTH_A_CLASS, general)
                        .getClass()
                        .isHidden())
                .isTrue();
    }
}
