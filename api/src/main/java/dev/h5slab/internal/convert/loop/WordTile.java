package dev.h5slab.internal.convert.loop;

import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/**
 * One value of each of some elements, as words. Cells have 1, 2, 4 or 8 bytes, and buffers are direct and
 * little-endian.
 *
 * <p>Each loop has a method of its own, which the JIT compiles in a few milliseconds: an access to a buffer is a far
 * shorter chain of calls than one to a segment.
 */
final class WordTile implements AutoCloseable {
    static final int MOST_WORDS = 2048;

    /** The most that the elements should take, to stay in the cache from one of their values to the next. */
    static final int BYTES = 32768;

    /** By thread id, and made on first use. A race only makes one twice. */
    private static final @Nullable WordTile[] SHARED = new WordTile[64];

    private final AtomicInteger users = new AtomicInteger();
    private final long[] words = new long[MOST_WORDS];
    private @Nullable MemorySegment staging;
    private int count;

    static WordTile take() {
        int slot = (int) (Thread.currentThread().threadId() % SHARED.length);
        WordTile tile = SHARED[slot];
        if (tile == null || !tile.users.compareAndSet(0, 1)) {
            tile = new WordTile();
            tile.users.set(1);
            SHARED[slot] = tile;
        }
        return tile;
    }

    @Override
    public void close() {
        users.set(0);
    }

    /** Native memory for a copy of the source's elements. */
    MemorySegment source(long bytes) {
        return staging().asSlice(0, bytes);
    }

    /** Native memory in which to make the target's elements. */
    MemorySegment target(long bytes) {
        return staging().asSlice(BYTES, bytes);
    }

    private MemorySegment staging() {
        if (staging == null) {
            staging = Arena.ofAuto().allocate(2L * BYTES);
        }
        return staging;
    }

    void load(ByteBuffer in, int first, int stride, int count, Cell cell) {
        this.count = count;
        switch (cell.size()) {
            case Long.BYTES -> gatherLongs(in, first, stride, words, count);
            case Integer.BYTES -> gatherInts(in, first, stride, words, count);
            case Short.BYTES -> gatherShorts(in, first, stride, words, count);
            default -> gatherBytes(in, first, stride, words, count);
        }
        if (cell.bigEndian()) {
            reverse(words, count, cell.size());
        }
    }

    /** Tells whether all the words fit. */
    boolean convert(WordConverter converter) {
        return converter instanceof WordConverter.Same || convert(converter, words, count);
    }

    void store(ByteBuffer out, int first, int stride, Cell cell) {
        if (cell.bigEndian()) {
            reverse(words, count, cell.size());
        }
        switch (cell.size()) {
            case Long.BYTES -> scatterLongs(out, first, stride, words, count);
            case Integer.BYTES -> scatterInts(out, first, stride, words, count);
            case Short.BYTES -> scatterShorts(out, first, stride, words, count);
            default -> scatterBytes(out, first, stride, words, count);
        }
    }

    private static void reverse(long[] words, int count, int size) {
        for (int i = 0; i < count; i++) {
            words[i] = Long.reverseBytes(words[i]) >>> (Long.SIZE - Byte.SIZE * size);
        }
    }

    private static boolean convert(WordConverter converter, long[] words, int count) {
        for (int i = 0; i < count; i++) {
            if (!converter.fits(words[i])) {
                return false;
            }
            words[i] = converter.convert(words[i]);
        }
        return true;
    }

    private static void gatherLongs(ByteBuffer in, int first, int stride, long[] words, int count) {
        for (int i = 0, at = first; i < count; i++, at += stride) {
            words[i] = in.getLong(at);
        }
    }

    private static void gatherInts(ByteBuffer in, int first, int stride, long[] words, int count) {
        for (int i = 0, at = first; i < count; i++, at += stride) {
            words[i] = in.getInt(at) & 0xFFFF_FFFFL;
        }
    }

    private static void gatherShorts(ByteBuffer in, int first, int stride, long[] words, int count) {
        for (int i = 0, at = first; i < count; i++, at += stride) {
            words[i] = in.getShort(at) & 0xFFFFL;
        }
    }

    private static void gatherBytes(ByteBuffer in, int first, int stride, long[] words, int count) {
        for (int i = 0, at = first; i < count; i++, at += stride) {
            words[i] = in.get(at) & 0xFFL;
        }
    }

    private static void scatterLongs(ByteBuffer out, int first, int stride, long[] words, int count) {
        for (int i = 0, at = first; i < count; i++, at += stride) {
            out.putLong(at, words[i]);
        }
    }

    private static void scatterInts(ByteBuffer out, int first, int stride, long[] words, int count) {
        for (int i = 0, at = first; i < count; i++, at += stride) {
            out.putInt(at, (int) words[i]);
        }
    }

    private static void scatterShorts(ByteBuffer out, int first, int stride, long[] words, int count) {
        for (int i = 0, at = first; i < count; i++, at += stride) {
            out.putShort(at, (short) words[i]);
        }
    }

    private static void scatterBytes(ByteBuffer out, int first, int stride, long[] words, int count) {
        for (int i = 0, at = first; i < count; i++, at += stride) {
            out.put(at, (byte) words[i]);
        }
    }
}
