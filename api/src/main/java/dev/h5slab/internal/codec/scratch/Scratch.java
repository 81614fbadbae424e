package dev.h5slab.internal.codec.scratch;

import dev.h5slab.internal.memory.Buffer;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The scratch memory and codec contexts for encoding and decoding, used by one thread at a time.
 *
 * <p>They come from bounded pools rather than thread-locals, so a million virtual threads leave nothing behind.
 */
public final class Scratch implements AutoCloseable {
    /** What a scratch buffer is for. Uses that overlap in time have different slots. */
    public enum Slot {
        /** The stages of a pipeline write to this slot and the next by turns. */
        EVEN,
        ODD,
        /** One shuffled block, before compression. */
        BLOCK,
        /** One compressed block, before it is known to be worth keeping. */
        TRIAL,
        /** One compressed block, before translation to another format, or made only to learn its size. */
        DRAFT;

        public Slot other() {
            return this == EVEN ? ODD : EVEN;
        }
    }

    /** State that is costly to make, and so outlives one borrowing. */
    public interface Context {
        /** Lets go of whatever is too large to keep while idle. */
        default void trim() {}

        /** Frees native memory. */
        default void free() {}
    }

    private static final MemorySegment.Scope GLOBAL = Arena.global().scope();
    private static final Queue<Map<Class<?>, Context>> IDLE =
            new ArrayBlockingQueue<>(4 + 2 * Runtime.getRuntime().availableProcessors());

    private final Map<Slot, Buffer> buffers = new EnumMap<>(Slot.class);
    private @Nullable Map<Class<?>, Context> contexts;

    private Scratch(Map<Class<?>, Context> contexts) {
        this.contexts = contexts;
    }

    /** Borrows scratch space, without waiting. */
    public static Scratch take() {
        Map<Class<?>, Context> idle = IDLE.poll();
        return new Scratch(idle != null ? idle : new HashMap<>());
    }

    /**
     * Whether a library may be given the segment's address. JNI does not keep an arena open, so this holds only for
     * memory that nobody else can free: the global scope and our own buffers.
     */
    public static boolean isSafeForNativeCode(MemorySegment segment) {
        return segment.isNative()
                && !segment.isMapped()
                && (segment.scope().equals(GLOBAL) || Buffer.isPooled(segment));
    }

    /** Memory with undefined contents, valid until the slot is next asked for. */
    public MemorySegment buffer(Slot slot, long bytes) {
        open();
        Buffer buffer = buffers.get(slot);
        if (buffer == null) {
            buffer = Buffer.take(bytes);
            buffers.put(slot, buffer);
        }
        return buffer.resize(bytes);
    }

    /** How much scratch memory was last asked for, over all slots. */
    public long scratchBytes() {
        long total = 0;
        for (var buffer : buffers.values()) {
            total += buffer.segment().byteSize();
        }
        return total;
    }

    /** The segment itself if it is safe for native code, or else a copy in the slot. */
    public MemorySegment safeForNativeCode(MemorySegment segment, Slot slot) {
        return isSafeForNativeCode(segment)
                ? segment
                : buffer(slot, segment.byteSize()).copyFrom(segment);
    }

    public <T extends Context> T context(Class<T> type, Supplier<T> factory) {
        Map<Class<?>, Context> all = open();
        Context context = all.get(type);
        if (context == null) {
            context = factory.get();
            all.put(type, context);
        }
        return type.cast(context);
    }

    /** Returns everything to the pools. Closing again does nothing. */
    @Override
    public void close() {
        Map<Class<?>, Context> all = contexts;
        if (all == null) {
            return;
        }
        contexts = null;
        for (Buffer buffer : buffers.values()) {
            buffer.close();
        }
        for (Context context : all.values()) {
            context.trim();
        }
        if (!IDLE.offer(all)) {
            all.values().forEach(Context::free);
        }
    }

    private Map<Class<?>, Context> open() {
        Map<Class<?>, Context> all = contexts;
        if (all == null) {
            throw new IllegalStateException("The scratch space is closed");
        }
        return all;
    }
}
