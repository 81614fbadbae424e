package dev.h5slab.bench.job;

import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;

/** A job that is ready to be timed. Its input stays open until the process ends. */
public record Trial(Runnable operation, Supplier<String> digest) {
    public static Trial filling(MemorySegment memory, Element element, Runnable operation) {
        return new Trial(operation, () -> Digests.of(memory, element));
    }

    public static Trial writing(Runnable operation) {
        return new Trial(operation, () -> Digests.WRITTEN);
    }

    public static <T> Trial returning(Supplier<T> operation, Function<T, String> digest) {
        var last = new AtomicReference<T>();
        return new Trial(() -> last.set(operation.get()), () -> digest.apply(requireNonNull(last.get())));
    }
}
