package dev.h5slab.internal.convert.loop;

import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;

/**
 * Does a kernel's moves one after the other over a {@link WordTile}. A compiled clone of {@link SegmentLoop} is about
 * twice as fast, but crawls for some tenths of a second until it is compiled. This is soon at speed.
 *
 * <p>Native memory is reached through byte buffers. Most heap segments have none, so they are copied to or from the
 * tile's own. A source may be copied with its gaps, but a target's gaps are never written, not even with what they
 * held.
 */
final class TileLoop {
    /** Fewer values do not repay making the buffers. */
    private static final int LEAST_COUNT = 32;

    /** The most that an element or a stride may have, in native memory and in a source on the heap. */
    private static final int MOST_NATIVE_BYTES = 1 << 16;

    private static final int MOST_HEAP_BYTES = 256;

    /** Those of cells that a buffer has no access for are left out. */
    private final Move[] moves;

    private final boolean complete;

    /** The bytes from an element's start to the end of its last cell. */
    private final long srcSize;

    private final long dstSize;

    TileLoop(List<Move> given) {
        var words = new ArrayList<Move>();
        boolean all = true;
        long srcEnd = 0;
        long dstEnd = 0;
        for (Move move : given) {
            srcEnd = Math.max(srcEnd, move.srcOffset() + move.from().size());
            dstEnd = Math.max(dstEnd, move.dstOffset() + move.to().size());
            all &= addWords(move, words);
        }
        moves = words.toArray(new Move[0]);
        complete = all && Math.max(srcEnd, dstEnd) <= MOST_NATIVE_BYTES;
        srcSize = srcEnd;
        dstSize = dstEnd;
    }

    /** Adds a move as cells of 1, 2, 4 or 8 bytes, or returns false. Only a plain copy can be cut up. */
    private static boolean addWords(Move move, List<Move> words) {
        int size = move.from().size();
        if (isWord(size) && isWord(move.to().size())) {
            return words.add(move);
        }
        if (!(move.word() instanceof WordConverter.Same)
                || size != move.to().size()
                || move.from().bigEndian() != move.to().bigEndian()) {
            return false;
        }
        for (int at = 0; at < size; ) {
            var part = new Cell(Math.min(Long.BYTES, Integer.highestOneBit(size - at)), false);
            words.add(new Move(move.srcOffset() + at, part, move.word(), move.dstOffset() + at, part));
            at += part.size();
        }
        return true;
    }

    private static boolean isWord(int size) {
        return size <= Long.BYTES && Integer.bitCount(size) == 1;
    }

    int wordsPerElement() {
        return moves.length;
    }

    boolean suits(MemorySegment src, long srcStride, MemorySegment dst, long dstStride, int count) {
        int srcLimit = src.isNative() ? MOST_NATIVE_BYTES : MOST_HEAP_BYTES;
        if (!complete || count < LEAST_COUNT || srcSize > srcLimit || !isWithin(srcStride, srcLimit)) {
            return false;
        }
        if (dst.isNative()) {
            return isWithin(dstStride, MOST_NATIVE_BYTES);
        }
        long written = 0;
        for (Move move : moves) {
            written += move.to().size();
        }
        return written == dstSize && dstSize <= MOST_HEAP_BYTES && (dstStride == dstSize || dstStride == 0);
    }

    private static boolean isWithin(long stride, int limit) {
        return stride >= -limit && stride <= limit;
    }

    /** Does what {@link Operation#run} does, for a call that {@link #suits} it. */
    boolean run(MemorySegment src, long srcAt, int srcStride, MemorySegment dst, long dstAt, int dstStride, int count) {
        int widest = (int) Math.max(Math.max(srcSize, Math.abs(srcStride)), Math.max(dstSize, Math.abs(dstStride)));
        int height = Math.min(WordTile.MOST_WORDS, WordTile.BYTES / Math.min(widest, MOST_HEAP_BYTES));
        try (WordTile tile = WordTile.take()) {
            for (long done = 0; done < count; done += height) {
                int part = (int) Math.min(height, count - done);
                int srcBack = Math.max(0, -srcStride * (part - 1));
                int dstBack = Math.max(0, -dstStride * (part - 1));
                MemorySegment from = src.asSlice(srcAt + done * srcStride - srcBack, span(srcSize, srcStride, part));
                MemorySegment to = dst.asSlice(dstAt + done * dstStride - dstBack, span(dstSize, dstStride, part));
                ByteBuffer in = buffer(
                        src.isNative() ? from : tile.source(from.byteSize()).copyFrom(from));
                MemorySegment written = dst.isNative() ? to : tile.target(to.byteSize());
                ByteBuffer out = buffer(written);
                for (Move move : moves) {
                    tile.load(in, srcBack + (int) move.srcOffset(), srcStride, part, move.from());
                    if (!tile.convert(move.word())) {
                        return false;
                    }
                    tile.store(out, dstBack + (int) move.dstOffset(), dstStride, move.to());
                }
                if (!dst.isNative()) {
                    to.copyFrom(written);
                }
            }
            return true;
        }
    }

    private static long span(long size, int stride, int count) {
        return size + Math.abs(stride) * (count - 1L);
    }

    private static ByteBuffer buffer(MemorySegment segment) {
        return segment.asByteBuffer().order(ByteOrder.LITTLE_ENDIAN);
    }
}
