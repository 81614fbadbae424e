package dev.h5slab.internal.stream;

import dev.h5slab.internal.store.Pointer;
import dev.h5slab.type.RecordType;
import java.util.ArrayList;
import java.util.List;

/**
 * Gathers records with members of variable length as Java values, and stores them on the caller's thread.
 *
 * @param <R> the record
 */
public final class ValueFeed<R extends Record> implements Feed<R> {
    private static final int BATCH_ROWS = 1024;

    private final AppendTarget target;
    private final RecordType<R> type;
    private final Pointer.Wrapper wrapper;
    private final List<Object> values = new ArrayList<>();

    public ValueFeed(AppendTarget target, RecordType<R> type, Pointer.Wrapper wrapper) {
        this.target = target;
        this.type = type;
        this.wrapper = wrapper;
    }

    @Override
    public void append(R record) {
        target.checkSound();
        target.checkRoom(target.length() + values.size(), 1);
        values.add(type.toValue(record));
        if (values.size() == BATCH_ROWS) {
            store();
        }
    }

    @Override
    public void store() {
        if (!values.isEmpty()) {
            target.commit(values, wrapper);
            values.clear();
        }
        target.checkSound();
    }

    @Override
    public void release() {
        values.clear();
    }
}
