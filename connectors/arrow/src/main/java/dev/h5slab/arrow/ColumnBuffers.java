package dev.h5slab.arrow;

import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.type.LogicalType;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.IntPredicate;
import java.util.function.IntToLongFunction;
import org.apache.arrow.memory.ArrowBuf;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.vector.ipc.message.ArrowFieldNode;
import org.apache.arrow.vector.ipc.message.ArrowRecordBatch;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.jspecify.annotations.Nullable;

/**
 * The nodes and buffers of one column of a batch, in the depth-first order of Arrow's format. Each batch gets new
 * buffers, since a consumer may retain those of the last.
 */
final class ColumnBuffers implements AutoCloseable {
    private final BufferAllocator allocator;
    private final List<ArrowFieldNode> nodes = new ArrayList<>();
    private final List<ArrowBuf> buffers = new ArrayList<>();

    /** The values of the next vector that are not null, or null for all. */
    private @Nullable BitSet present;

    ColumnBuffers(BufferAllocator allocator) {
        this.allocator = allocator;
    }

    /** Returns an Arrow buffer's memory, which is valid only while the buffer is. */
    @SuppressWarnings("restricted")
    static MemorySegment segment(ArrowBuf buffer) {
        return MemorySegment.ofAddress(buffer.memoryAddress()).reinterpret(buffer.capacity());
    }

    /** Says which values of the next vector, that of a field, are not null. Those said to be null before stay so. */
    void present(Field field, long count, IntPredicate test) {
        long[] words = new long[Math.ceilDiv(checkCount(count), Long.SIZE)];
        for (int i = 0; i < count; i++) {
            words[i / Long.SIZE] |= (isPresent(i) && test.test(i) ? 1L : 0L) << i;
        }
        present = BitSet.valueOf(words);
        if (!field.isNullable() && present.cardinality() < count) {
            throw new Hdf5Exception(
                    Hdf5Exception.Kind.CONVERSION,
                    "The column " + field.getName() + " holds a null, but the schema says that it has none");
        }
    }

    /** Tells whether a value of the next vector is not null. */
    boolean isPresent(int index) {
        return present == null || present.get(index);
    }

    /** Starts a vector of so many values. */
    void node(long count) {
        BitSet valid = present;
        present = null;
        long nulls = valid == null ? 0 : count - valid.cardinality();
        nodes.add(new ArrowFieldNode(checkCount(count), nulls));
        if (valid == null || nulls == 0) {
            buffers.add(allocator.getEmpty());
        } else {
            buffer(Math.ceilDiv(count, Byte.SIZE)).fill((byte) 0).copyFrom(MemorySegment.ofArray(valid.toByteArray()));
        }
    }

    /** Adds a buffer to the vector. Its content is undefined. */
    MemorySegment buffer(long bytes) {
        ArrowBuf buffer = allocator.buffer(bytes);
        buffers.add(buffer.writerIndex(bytes));
        return segment(buffer).asSlice(0, bytes);
    }

    /** Adds the offsets of values with these lengths, and returns their total. */
    int offsets(long count, IntToLongFunction length) {
        MemorySegment offsets = buffer((count + 1) * Integer.BYTES);
        int end = 0;
        offsets.setAtIndex(JAVA_INT, 0, 0);
        for (int i = 0; i < count; i++) {
            end = checkCount(end + length.applyAsLong(i));
            offsets.setAtIndex(JAVA_INT, i + 1L, end);
        }
        return end;
    }

    /** Adds a vector of text or bytes. */
    void binary(long count, IntFunction<byte[]> value) {
        byte[][] values = new byte[checkCount(count)][];
        Arrays.setAll(values, value);
        node(count);
        MemorySegment data = buffer(offsets(count, i -> values[i].length));
        long end = 0;
        for (byte[] bytes : values) {
            MemorySegment.copy(bytes, 0, data, JAVA_BYTE, end, bytes.length);
            end += bytes.length;
        }
    }

    /** Adds a list for each array axis of so many values, and returns the field within them all. */
    Field lists(Field field, LogicalType type, long count) {
        if (!Types.isArray(type)) {
            return field;
        }
        long length = Types.length(type);
        node(count);
        if (field.getType() instanceof ArrowType.List) {
            offsets(count, _ -> length);
        }
        return lists(field.getChildren().getFirst(), Types.inner(type), count * length);
    }

    private static int checkCount(long count) {
        if (count > Integer.MAX_VALUE) {
            throw new IllegalArgumentException(
                    "A column of one batch passes Arrow's limit of 2^31 - 1 values or bytes; ask for fewer batch rows");
        }
        return (int) count;
    }

    /** Returns a batch that holds its own references to the columns' buffers. */
    static ArrowRecordBatch batch(int rows, List<ColumnBuffers> columns) {
        return new ArrowRecordBatch(
                rows,
                columns.stream().flatMap(column -> column.nodes.stream()).toList(),
                columns.stream().flatMap(column -> column.buffers.stream()).toList());
    }

    @Override
    public void close() {
        buffers.forEach(ArrowBuf::close);
    }
}
