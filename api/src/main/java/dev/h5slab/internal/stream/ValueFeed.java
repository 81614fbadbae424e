package dev.h5slab.internal.stream;

import dev.h5slab.space.Selection;
import dev.h5slab.type.RecordType;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;

/**
 * Gathers records with members of variable length as Java values, and stores them on the caller's thread.
 *
 * @param <R> the record
 */
public final class ValueFeed<R extends Record> implements Feed<R> {
    private static final int BATCH_ROWS = 1024;

    private final Sink sink;
    private final RecordType<R> type;
    private final BiConsumer<Selection, List<Object>> writer;
    private final List<Object> values = new ArrayList<>();

    public ValueFeed(Sink sink, RecordType<R> type, BiConsumer<Selection, List<Object>> writer) {
        this.writer = writer;
        this.sink = sink;
        this.type = type;
    }

    @Override
    public void append(R record) {
        sink.checkSound();
        sink.checkRoom(sink.length() + values.size(), 1);
        values.add(type.toValue(record));
        if (values.size() == BATCH_ROWS) {
            store();
        }
    }

    @Override
    public void store() {
        if (!values.isEmpty()) {
            sink.commit(values.size(), rows -> writer.accept(rows, values));
            values.clear();
        }
        sink.checkSound();
    }

    @Override
    public void release() {
        values.clear();
    }
}
