package dev.h5slab.model;

import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.ToLongFunction;
import java.util.stream.Stream;

/** The random choices of one step. They follow from the step's own seed, so that other steps can be left out. */
final class Dice {
    private final SplittableRandom random;

    Dice(long seed) {
        random = new SplittableRandom(seed);
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    int between(int least, int most) {
        return random.nextInt(least, most + 1);
    }

    boolean oneIn(int times) {
        return below(times) == 0;
    }

    long id() {
        return random.nextLong();
    }

    <T> T of(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    /** Picks by each one's id and not its position, so that the choice stays when other candidates go. */
    <T> Optional<T> pick(Stream<T> candidates, ToLongFunction<T> id) {
        long salt = random.nextLong();
        return candidates.min(
                Comparator.comparingLong(each -> new SplittableRandom(salt ^ id.applyAsLong(each)).nextLong()));
    }
}
