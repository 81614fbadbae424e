package dev.h5slab.internal.codec;

import dev.h5slab.internal.codec.Workspace.Slot;
import dev.h5slab.storage.Filter;
import java.lang.foreign.MemorySegment;
import java.util.List;

/** The filters that are implemented here, by id. No codec's library loads before a chunk needs it. */
public final class Codecs {
    private static final List<Integer> IN_LIBHDF5 = List.of(Deflate.ID, Shuffle.ID, Fletcher32.ID);
    private static final List<Integer> REGISTERED = List.of(Zstd.ID, Lz4.ID, Bitshuffle.ID, Lzf.ID, Blosc.ID, Bzip2.ID);
    private static final long FIRST_GUESS_BYTES = 1 << 20;
    private static final long MAX_BELIEVED_BYTES = 1 << 27;
    private static final long MAX_BELIEVED_RATIO = 256;

    private Codecs() {}

    /** The ids of the filters that libhdf5 lacks, and must call back for. */
    public static List<Integer> registeredIds() {
        return REGISTERED;
    }

    /** Fills in the parameters that depend on the dataset, as the filter's reference plugin would store them. */
    public static Filter forDataset(Filter filter, long elementSize, long chunkBytes) {
        if (REGISTERED.contains(filter.id())) {
            checkSize(chunkBytes, Codec.MAX_CHUNK_BYTES);
        }
        return switch (filter.id()) {
            case Shuffle.ID -> Filter.of(Shuffle.ID, (int) elementSize);
            case Bitshuffle.ID -> Bitshuffle.forDataset(filter, (int) elementSize);
            case Lzf.ID -> Lzf.forDataset((int) chunkBytes);
            case Blosc.ID -> Blosc.forDataset(filter, (int) elementSize, (int) chunkBytes);
            default -> filter;
        };
    }

    /**
     * Runs one filter, with the file's parameters, on data whose decoded size is not known.
     *
     * @return memory that is valid until the workspace is next used, and so cannot be its next input
     * @throws CodecException if the data is damaged
     */
    public static MemorySegment apply(Filter filter, boolean decode, MemorySegment input, Workspace workspace) {
        checkSize(input.byteSize(), decode ? Codec.MAX_STORED_BYTES : Codec.MAX_CHUNK_BYTES);
        Codec codec = of(filter, 0);
        MemorySegment safe = workspace.safeForNativeCode(input, Slot.ODD);
        return decode ? decodeGrowing(codec, safe, workspace) : encode(codec, safe, Slot.EVEN, workspace);
    }

    /**
     * The least memory to hand libhdf5 with a decoded chunk. Before 2.2 it reads a whole chunk from that memory without
     * checking its size, and LZF is the one compressor whose damaged data can come out short unnoticed.
     */
    public static long leastCapacity(Filter filter) {
        return filter.id() == Lzf.ID ? Lzf.chunkBytes(filter) : 0;
    }

    static boolean supports(Filter filter) {
        return IN_LIBHDF5.contains(filter.id()) || REGISTERED.contains(filter.id());
    }

    static Codec of(Filter filter, long elementSize) {
        return switch (filter.id()) {
            case Deflate.ID -> new Unframed(new Deflate(Parameters.get(filter, 0, 6)));
            case Shuffle.ID -> new Shuffle(Parameters.elementSize(filter, 0, elementSize));
            case Fletcher32.ID -> new Fletcher32();
            case Zstd.ID -> new Unframed(new Zstd(Parameters.get(filter, 0, 3)));
            case Lz4.ID -> Lz4.of(filter);
            case Bitshuffle.ID -> Bitshuffle.of(filter, elementSize);
            case Lzf.ID -> new Unframed(new Lzf());
            case Blosc.ID -> Blosc.of(filter);
            case Bzip2.ID -> new Unframed(new Bzip2(Parameters.get(filter, 0, 9)));
            default -> throw new CodecException("There is no built-in codec for filter " + filter.id());
        };
    }

    static MemorySegment encode(Codec codec, MemorySegment raw, Slot slot, Workspace workspace) {
        MemorySegment stored = workspace.scratch(slot, Math.min(codec.bound(raw.byteSize()), Codec.MAX_STORED_BYTES));
        try {
            return stored.asSlice(0, codec.encode(raw, stored, workspace));
        } catch (OutOfRoom e) {
            throw new CodecException("The chunk grows past 2 GiB when it is encoded; use smaller chunks", e);
        }
    }

    static void checkSize(long bytes, long limit) {
        if (bytes > limit) {
            throw new CodecException(
                    "A filtered chunk can have at most " + limit + " bytes, but this one has " + bytes);
        }
    }

    /** A header is believed only within bounds. Past them the buffer grows only after real output has filled it. */
    private static MemorySegment decodeGrowing(Codec codec, MemorySegment stored, Workspace workspace) {
        long believed = Math.min(
                codec.claimedBytes(stored), Math.min(MAX_BELIEVED_BYTES, MAX_BELIEVED_RATIO * stored.byteSize()));
        long room = Math.max(believed, Math.max(FIRST_GUESS_BYTES, 4 * stored.byteSize()));
        while (true) {
            MemorySegment raw = workspace.scratch(Slot.EVEN, Math.min(room, Codec.MAX_CHUNK_BYTES));
            try {
                return raw.asSlice(0, codec.decode(stored, raw, workspace));
            } catch (OutOfRoom e) {
                if (room >= Codec.MAX_CHUNK_BYTES) {
                    throw e;
                }
                room *= 4;
            }
        }
    }
}
