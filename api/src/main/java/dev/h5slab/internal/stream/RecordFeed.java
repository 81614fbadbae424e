package dev.h5slab.internal.stream;

import dev.h5slab.space.Shape;
import dev.h5slab.type.ArrayType;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.RecordType;
import dev.h5slab.view.View;
import java.lang.foreign.MemorySegment;

/**
 * Writes records straight into the bands of a ring. Members that the record does not name keep the fill value that a
 * band starts with.
 *
 * @param <R> the record
 */
public final class RecordFeed<R extends Record> implements Feed<R> {
    private final Ring ring;
    private final RecordType<R> type;

    private RecordFeed(Sink sink, RecordType<R> type) {
        this.ring = new Ring(sink);
        this.type = type;
    }

    /** Returns the fastest feed for records of fixed size. */
    public static <R extends Record> Feed<R> of(Sink sink, RecordType<R> wanted) {
        CompoundType stored = (CompoundType) sink.type();
        RecordType<R> type = wanted.adaptedTo(stored);
        if (isPartOf(type.type(), stored)) {
            return new RecordFeed<>(sink, type);
        }
        var row = MemorySegment.ofArray(new byte[Math.toIntExact(type.type().size())]);
        return new Converting<>(type, View.of(row, type.type(), Shape.SCALAR), new ViewFeed(sink));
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
        ring.checkSound();
        Band band = ring.current();
        type.set(band.memory(), band.end(), record);
        ring.added(band, 1);
    }

    @Override
    public void store() {
        ring.store();
    }

    @Override
    public void release() {
        ring.release();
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
