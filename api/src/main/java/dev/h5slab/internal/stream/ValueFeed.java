package dev.h5slab.internal.stream;

import dev.h5slab.internal.exec.Scheduler;
import dev.h5slab.internal.store.Pointer;
import dev.h5slab.internal.store.References;
import dev.h5slab.internal.value.Encoder;
import dev.h5slab.space.Shape;
import dev.h5slab.type.Datatype;
import java.lang.foreign.MemorySegment;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Takes rows of variable length as Java values. The caller's thread encodes a batch while a helper has libhdf5 store
 * the one before.
 *
 * @param <T> a record or a string
 */
public final class ValueFeed<T> implements Feed<T> {
    private static final long BATCH_ROWS = 8192;
    private static final long BATCH_BYTES = 4 << 20;

    private final AppendTarget target;
    private final Function<T, Object> toValue;
    private final References references;
    private final long batchRows;
    private @Nullable Batch filling;
    private Scheduler.@Nullable Task storing;

    private static final class Batch {
        final Encoder encoder;
        final MemorySegment elements;
        long rows;

        Batch(Encoder encoder, MemorySegment elements) {
            this.encoder = encoder;
            this.elements = elements;
        }
    }

    /** Takes a function that makes Java values of its own, and refuses any that the dataset would. */
    public ValueFeed(AppendTarget target, Function<T, Object> toValue, Pointer.Wrapper wrapper) {
        this.target = target;
        this.toValue = toValue;
        this.references = target.references(wrapper);
        this.batchRows = Math.clamp(BATCH_BYTES / target.type().size(), 1, BATCH_ROWS);
    }

    @Override
    public Prepared prepare(List<? extends T> rows) {
        Object[] values = new Object[rows.size()];
        for (int i = 0; i < values.length; i++) {
            values[i] = toValue.apply(rows.get(i));
        }
        return () -> append(values);
    }

    private void append(Object[] values) {
        target.checkSound();
        if (target.maxLength() != Shape.UNLIMITED) {
            awaitStored();
            target.checkRoom(target.length() + (filling == null ? 0 : filling.rows), values.length);
        }
        Datatype type = target.type();
        for (Object value : values) {
            Batch batch = filling;
            if (batch == null) {
                var encoder = new Encoder(references, target.overflow());
                batch = new Batch(encoder, encoder.allocate(type, batchRows));
                filling = batch;
            }
            batch.encoder.put(type, batch.elements, batch.rows * type.size(), value);
            if (++batch.rows == batchRows || batch.encoder.allocatedBytes() > 2 * BATCH_BYTES) {
                send(batch);
            }
        }
    }

    private void send(Batch batch) {
        filling = null;
        awaitStored();
        storing = target.scheduler().submit(() -> {
            try (var _ = batch.encoder) {
                target.commit(batch.elements, batch.rows);
            }
        });
        if (target.scheduler().helpers() == 0) {
            awaitStored();
        }
    }

    private void awaitStored() {
        Throwable failure = storing == null ? null : target.scheduler().await(storing);
        storing = null;
        if (failure != null) {
            target.fail(failure);
        }
    }

    @Override
    public void store() {
        if (filling != null && filling.rows > 0) {
            send(filling);
        }
        awaitStored();
        target.checkSound();
    }

    @Override
    public void release() {
        if (filling != null) {
            filling.encoder.close();
            filling = null;
        }
        references.close();
    }
}
