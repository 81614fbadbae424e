package dev.h5slab.internal.stream;

import dev.h5slab.internal.lib.Pointers;
import dev.h5slab.internal.memory.Buffer;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.ArrayList;
import java.util.List;

/**
 * Pooled memory that any helper may fill, and that the calling thread sees through views which die with the loan. A
 * shared arena would do the same, but closing one throws away the compiled code of every thread that is scanning.
 */
public final class ScanBuffers implements SegmentAllocator, AutoCloseable {
    private final Arena scope;
    private final List<Buffer> buffers = new ArrayList<>();

    /** Takes a confined arena that ends together with the loan. */
    public ScanBuffers(Arena scope) {
        this.scope = scope;
    }

    @Override
    public MemorySegment allocate(long bytes, long alignment) {
        buffers.add(Buffer.take(bytes));
        return buffers.getLast().segment();
    }

    /** Returns a view of this memory as the user may have it. */
    public View lend(View view) {
        return View.of(
                Pointers.within(view.segment(), scope), view.origin(), view.type(), view.shape(), view.byteStrides());
    }

    @Override
    public void close() {
        buffers.forEach(Buffer::close);
    }
}
