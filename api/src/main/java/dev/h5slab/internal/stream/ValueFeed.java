package dev.h5slab.internal.stream;

import dev.h5slab.internal.exec.Scheduler;
import dev.h5slab.internal.store.References;
import dev.h5slab.internal.value.Elements;
import dev.h5slab.internal.value.Encoder;
import dev.h5slab.space.Shape;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.RecordType;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Takes records or strings of variable length. The caller's thread fills a batch while a helper has libhdf5 store the
 * one before.
 *
 * @param <T> a record or a string
 */
public final class ValueFeed<T> implements Feed<T> {
    private static final long BATCH_ROWS = 32_768;
    private static final long BATCH_BYTES = 4 << 20;

    /** Stores one row. */
    private interface Writer<T> {
        void set(Elements elements, long index, T row);
    }

    private final AppendTarget target;
    private final Writer<T> writer;
    private final boolean direct;
    private final long batchRows;
    private @Nullable Elements filling;
    private long filled;
    private Scheduler.@Nullable Task storing;

    private ValueFeed(AppendTarget target, Writer<T> writer, boolean direct) {
        this.target = target;
        this.writer = writer;
        this.direct = direct;
        this.batchRows = Math.clamp(BATCH_BYTES / target.type().size(), 1, BATCH_ROWS);
    }

    /** Takes a record type that is adapted to the dataset. */
    public static <R extends Record> Feed<R> ofRecords(AppendTarget target, RecordType<R> adapted) {
        RecordType<R> type = adapted.withType(adapted.type().packed());
        Datatype stored = target.type();
        Writer<R> writer = type.type().equals(stored)
                ? (elements, index, row) -> elements.set(index, type, row)
                // It has numbers that no Java primitive holds.
                : (elements, index, row) -> {
                    try (References references = target.references();
                            var encoder = new Encoder(references, target.overflow())) {
                        elements.copy(index, encoder.encode(stored, List.of(type.toValue(row)), 1), 0, 1);
                    }
                };
        return new ValueFeed<>(target, writer, !RowFeed.hasConverter(type.recordClass()));
    }

    public static Feed<String> ofStrings(AppendTarget target) {
        long size = target.type().size();
        return new ValueFeed<>(
                target,
                (elements, index, text) -> elements.bodies().setText(elements.memory(), index * size, text),
                true);
    }

    @Override
    public boolean isDirect() {
        return direct;
    }

    @Override
    public void append(T row) {
        checkRoom(1);
        Elements batch = current();
        writer.set(batch, filled, row);
        added(batch);
    }

    @Override
    public Prepared prepare(List<? extends T> rows) {
        var prepared = new Elements(target.type());
        try {
            prepared.reset(rows.size());
            for (int i = 0; i < rows.size(); i++) {
                writer.set(prepared, i, rows.get(i));
            }
        } catch (RuntimeException | Error refused) {
            prepared.close();
            throw refused;
        }
        return new Prepared() {
            @Override
            public void append() {
                checkRoom(rows.size());
                for (int i = 0; i < rows.size(); i++) {
                    Elements batch = current();
                    batch.copy(filled, prepared.memory(), i * target.type().size(), 1);
                    added(batch);
                }
            }

            @Override
            public void close() {
                prepared.close();
            }
        };
    }

    private void checkRoom(long rows) {
        target.checkSound();
        if (target.maxLength() != Shape.UNLIMITED) {
            awaitStored();
            target.checkRoom(target.length() + filled, rows);
        }
    }

    private Elements current() {
        Elements batch = filling;
        if (batch == null) {
            batch = new Elements(target.type());
            batch.reset(batchRows);
            filling = batch;
        }
        return batch;
    }

    private void added(Elements batch) {
        if (++filled == batchRows || batch.bodies().allocatedBytes() > 2 * BATCH_BYTES) {
            send(batch);
        }
    }

    private void send(Elements batch) {
        long rows = filled;
        filling = null;
        filled = 0;
        awaitStored();
        storing = target.scheduler().submit(() -> {
            try (batch) {
                target.commit(batch.memory(), rows);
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
        if (filling != null && filled > 0) {
            send(filling);
        }
        awaitStored();
        target.checkSound();
    }

    @Override
    public void release() {
        if (filling != null) {
            filling.close();
            filling = null;
        }
    }
}
