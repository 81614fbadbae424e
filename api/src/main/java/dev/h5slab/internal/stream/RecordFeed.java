package dev.h5slab.internal.stream;

import dev.h5slab.space.Shape;
import dev.h5slab.type.ArrayType;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.RecordType;
import dev.h5slab.view.View;
import java.lang.foreign.MemorySegment;

/**
 * Writes records straight into the buffers of a pipeline. Members that the record does not name keep the fill value
 * that a buffer starts with.
 *
 * @param <R> the record
 */
public final class RecordFeed<R extends Record> implements Feed<R> {
    private final AppendPipeline pipeline;
    private final RecordType<R> type;

    private RecordFeed(AppendTarget target, RecordType<R> type) {
        this.pipeline = new AppendPipeline(target);
        this.type = type;
    }

    /** Returns the fastest feed for records of fixed size. */
    public static <R extends Record> Feed<R> of(AppendTarget target, RecordType<R> wanted) {
        CompoundType stored = (CompoundType) target.type();
        RecordType<R> type = wanted.adaptedTo(stored);
        if (isPartOf(type.type(), stored)) {
            return new RecordFeed<>(target, type);
        }
        var row = MemorySegment.ofArray(new byte[Math.toIntExact(type.type().size())]);
        return new Converting<>(type, View.of(row, type.type(), Shape.SCALAR), new ViewFeed(target));
    }

    /** Tells whether every byte of {@code part} means the same in {@code whole}. */
    private static boolean isPartOf(Datatype part, Datatype whole) {
        if (part.size() != whole.size()) {
            return false;
        }
        if (part instanceof CompoundType some && whole instanceof CompoundType all) {
            return some.members().stream().allMatch(member -> {
                CompoundType.Member other = all.member(member.name());
                return member.offset() == other.offset() && isPartOf(member.type(), other.type());
            });
        }
        return whole instanceof ArrayType array
                ? isPartOf(part instanceof ArrayType own ? own.element() : part, array.element())
                : part.equals(whole);
    }

    @Override
    public void append(R record) {
        pipeline.checkSound();
        RowBuffer buffer = pipeline.current();
        type.set(buffer.memory(), buffer.end(), record);
        pipeline.added(buffer, 1);
    }

    @Override
    public void store() {
        pipeline.store();
    }

    @Override
    public void release() {
        pipeline.release();
    }

    /** Passes each record through a view of one row, for members that need converting. */
    private record Converting<R extends Record>(RecordType<R> type, View row, ViewFeed views) implements Feed<R> {
        @Override
        public void append(R record) {
            type.set(row.segment(), 0, record);
            views.append(row);
        }

        @Override
        public void store() {
            views.store();
        }

        @Override
        public void release() {
            views.release();
        }
    }
}
