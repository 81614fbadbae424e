package dev.h5slab.internal.convert.loop;

import java.util.List;
import org.jspecify.annotations.Nullable;

/** What a loop does for each element. These are fields because the JIT cannot treat a list's contents as constants. */
public record Moves(
        Move first,
        @Nullable Move second,
        @Nullable Move third,
        @Nullable Move fourth) {
    public static final int MOST = 4;

    static Moves of(List<Move> moves) {
        int count = moves.size();
        return new Moves(
                moves.getFirst(),
                count > 1 ? moves.get(1) : null,
                count > 2 ? moves.get(2) : null,
                count > 3 ? moves.get(3) : null);
    }
}
