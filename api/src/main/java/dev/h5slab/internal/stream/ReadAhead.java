package dev.h5slab.internal.stream;

import dev.h5slab.internal.exec.Scheduler;
import java.util.ArrayDeque;
import java.util.NoSuchElementException;
import java.util.function.ObjLongConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Hands out numbered batches in order, while helpers fill the following ones into a bounded set of slots.
 *
 * @param <S> the buffers of one batch
 */
public final class ReadAhead<S> {
    private static final long BUDGET = 32 << 20;

    private final Scheduler scheduler;
    private final long count;
    private final long depth;
    private final Supplier<S> newSlot;
    private final ObjLongConsumer<S> fill;
    private final ArrayDeque<Pending<S>> pending = new ArrayDeque<>();
    private @Nullable S lent;
    private long started;

    private record Pending<S>(S slot, Scheduler.Task task) {}

    public ReadAhead(Scheduler scheduler, long count, long slotBytes, Supplier<S> newSlot, ObjLongConsumer<S> fill) {
        this.scheduler = scheduler;
        this.count = count;
        this.depth =
                scheduler.helpers() == 0 ? 1 : Math.clamp(BUDGET / Math.max(1, slotBytes), 2, scheduler.helpers() + 3);
        this.newSlot = newSlot;
        this.fill = fill;
    }

    public boolean hasNext() {
        return started < count || !pending.isEmpty();
    }

    /** Takes back the slot that was last returned, and returns the next. A failure ends the sequence. */
    public S next() {
        if (!hasNext()) {
            throw new NoSuchElementException("The scan has ended");
        }
        while (started < count && pending.size() < depth) {
            S slot = lent != null ? lent : newSlot.get();
            lent = null;
            long number = started++;
            pending.add(new Pending<>(slot, scheduler.submit(() -> fill.accept(slot, number))));
        }
        Pending<S> first = pending.remove();
        Throwable failure = scheduler.await(first.task());
        if (failure != null) {
            stop();
            Scheduler.rethrow(failure);
        }
        lent = first.slot();
        return first.slot();
    }

    /** Ends the sequence, and returns once no helper touches a slot. */
    public void stop() {
        started = count;
        pending.forEach(batch -> scheduler.cancel(batch.task()));
        while (!pending.isEmpty()) {
            // Nobody asked for these batches, so their failures do not matter.
            scheduler.await(pending.remove().task());
        }
    }
}
