package dev.h5slab.internal.transfer;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.store.Pointer;
import dev.h5slab.internal.store.References;
import dev.h5slab.internal.store.StoredDataset;
import dev.h5slab.internal.value.Decoder;
import dev.h5slab.internal.value.Encoder;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.Overflow;
import java.lang.foreign.MemorySegment;
import java.util.Collections;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/** An array of Java values that a read fills, from elements in libhdf5's memory form. */
final class BoundValues extends Operand {
    private final @Nullable Object[] values;
    private final Datatype type;
    private final Pointer.Wrapper wrapper;
    private final Decoder decoder;
    /** Makes a source's value one of the virtual dataset's type. */
    private final UnaryOperator<@Nullable Object> adapter;

    BoundValues(
            @Nullable Object[] values,
            Placement place,
            Datatype type,
            StoredDataset dataset,
            Pointer.Wrapper wrapper,
            UnaryOperator<@Nullable Object> adapter) {
        super(place);
        this.values = values;
        this.type = type;
        this.wrapper = wrapper;
        this.decoder = new Decoder(new References(dataset.handle(), wrapper));
        this.adapter = adapter;
    }

    @Override
    BoundValues forWorkers() {
        return this;
    }

    @Override
    BoundValues forSource(Placement part, Request virtual, StoredDataset source, Datatype sourceType) {
        UnaryOperator<@Nullable Object> adapt = sourceType.equals(type)
                ? adapter
                : value -> adapter.apply(convert(value, source, virtual.options.overflow()));
        return new BoundValues(values, part, sourceType, source, wrapper, adapt);
    }

    private @Nullable Object convert(@Nullable Object value, StoredDataset source, Overflow overflow) {
        try (var references = new References(source.handle(), wrapper);
                var encoder = new Encoder(references, overflow)) {
            return new Decoder(references).value(type, encoder.encode(type, Collections.singletonList(value), 1), 0);
        } catch (IllegalArgumentException unsuited) {
            throw new Hdf5Exception(Hdf5Exception.Kind.CONVERSION, String.valueOf(unsuited.getMessage()));
        }
    }

    @Override
    void move(long offset, long[] own, MemorySegment buffer, long bufferOffset, long[] other, long[] lengths) {
        decode(0, offset, own, buffer, bufferOffset, other, lengths);
    }

    private void decode(int axis, long to, long[] own, MemorySegment buffer, long from, long[] other, long[] lengths) {
        if (axis == lengths.length) {
            values[(int) to] = adapter.apply(decoder.value(type, buffer, from));
            return;
        }
        for (long i = 0; i < lengths[axis]; i++) {
            decode(axis + 1, to + i * own[axis], own, buffer, from + i * other[axis], other, lengths);
        }
    }
}
