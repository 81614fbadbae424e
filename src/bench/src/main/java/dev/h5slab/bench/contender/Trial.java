package dev.h5slab.bench.contender;

import static java.util.Objects.requireNonNull;

import dev.h5slab.bench.job.Digests;
import dev.h5slab.bench.job.Element;
import java.lang.foreign.MemorySegment;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Supplier;

/** A job that is ready to be timed. Its input stays open until the process ends. */
public record Trial(Runnable operation, Supplier<String> digest) {
    static Trial filling(MemorySegment memory, Element element, Runnable operation) {
        return new Trial(operation, () -> Digests.of(memory, element));
    }

    static Trial writing(Runnable operation) {
        return new Trial(operation, () -> Digests.WRITTEN);
    }

    static <T> Trial returning(Supplier<T> operation, Function<T, String> digest) {
        var last = new AtomicReference<T>();
        return new Trial(() -> last.set(operation.get()), () -> digest.apply(requireNonNull(last.get())));
    }
}
