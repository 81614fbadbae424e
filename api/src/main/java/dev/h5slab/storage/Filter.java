package dev.h5slab.storage;

import static java.util.Map.entry;
import static java.util.stream.Collectors.joining;

import java.util.Arrays;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * One step that each chunk of a dataset passes through on its way to the file: a compressor, a shuffle or a checksum.
 *
 * <p>A filter is an immutable value made of its registered id and its parameters. Parameters that depend on the
 * dataset, such as the element size, are filled in when the dataset is created, so a filter read from a file may not
 * equal the one that was asked for. Compare {@link #id()} to ask whether it is the same kind.
 */
public final class Filter {
    /** The compressor that Blosc applies to each of its blocks. */
    public enum BloscCompressor {
        /** Blosc's own format, and its default. */
        BLOSCLZ(0),
        /** LZ4: fast both ways. */
        LZ4(1),
        /** LZ4's format with a slower, closer search. */
        LZ4HC(2),
        /** Snappy, which many builds of Blosc leave out. */
        SNAPPY(3),
        /** Deflate. */
        ZLIB(4),
        /** Zstandard. */
        ZSTD(5);

        private final int code;

        BloscCompressor(int code) {
            this.code = code;
        }
    }

    /** How Blosc rearranges a block before compressing it. */
    public enum BloscShuffle {
        /** Leaves the bytes in order. */
        NONE(0),
        /** Groups bytes by their place in the element. */
        BYTE(1),
        /** Groups bits by their place in the element. */
        BIT(2);

        private final int code;

        BloscShuffle(int code) {
            this.code = code;
        }
    }

    private static final int DEFLATE = 1;
    private static final int SHUFFLE = 2;
    private static final int FLETCHER32 = 3;
    private static final int BZIP2 = 307;
    private static final int LZF = 32000;
    private static final int BLOSC = 32001;
    private static final int LZ4 = 32004;
    private static final int BITSHUFFLE = 32008;
    private static final int ZSTD = 32015;
    private static final int MIN_ZSTD_LEVEL = -131072;
    private static final int MAX_ZSTD_LEVEL = 22;

    private static final Map<Integer, String> NAMES = Map.ofEntries(
            entry(DEFLATE, "deflate"),
            entry(SHUFFLE, "shuffle"),
            entry(FLETCHER32, "fletcher32"),
            entry(4, "szip"),
            entry(5, "nbit"),
            entry(6, "scaleoffset"),
            entry(305, "lzo"),
            entry(BZIP2, "bzip2"),
            entry(LZF, "lzf"),
            entry(BLOSC, "blosc"),
            entry(32003, "snappy"),
            entry(LZ4, "lz4"),
            entry(BITSHUFFLE, "bitshuffle"),
            entry(32013, "zfp"),
            entry(32014, "fpzip"),
            entry(ZSTD, "zstd"),
            entry(32017, "sz"),
            entry(32018, "fcidecomp"),
            entry(32019, "jpeg"),
            entry(32020, "vbz"),
            entry(32022, "bitgroom"),
            entry(32023, "granular-bitround"),
            entry(32024, "sz3"),
            entry(32026, "blosc2"),
            entry(32028, "sperr"));

    private final int id;
    private final int[] parameters;
    private final String storedName;

    private Filter(int id, int[] parameters, String storedName) {
        this.id = id;
        this.parameters = parameters;
        this.storedName = storedName;
    }

    /**
     * Returns any filter, such as one that a libhdf5 plugin provides.
     *
     * @param id the id registered with The HDF Group, from 1 to 65535
     * @param parameters the values that a file stores for the filter, which libhdf5 calls {@code cd_values}
     */
    public static Filter of(int id, int... parameters) {
        return new Filter(checked("A filter's id", id, 1, 65535), parameters.clone(), "");
    }

    /** Returns the byte shuffle, which helps a compressor that follows it and which every HDF5 library reads. */
    public static Filter shuffle() {
        return of(SHUFFLE);
    }

    /**
     * Returns deflate, also called gzip, which every HDF5 library reads.
     *
     * @param level from 0 (stored) to 9 (smallest)
     */
    public static Filter deflate(int level) {
        return of(DEFLATE, checked("The deflate level", level, 0, 9));
    }

    /** Returns a checksum that is verified on each read, and which every HDF5 library reads. */
    public static Filter fletcher32() {
        return of(FLETCHER32);
    }

    /**
     * Returns Zstandard.
     *
     * @param level from 1 to 22 (smallest); 3 is usual, 0 means 3, and negative levels trade size for more speed
     */
    public static Filter zstd(int level) {
        return of(ZSTD, zstdLevel(level));
    }

    /** Returns LZ4. */
    public static Filter lz4() {
        return of(LZ4, 0);
    }

    /** Returns the bit shuffle alone, without compression. */
    public static Filter bitshuffle() {
        return of(BITSHUFFLE, 0, 0, 0, 0, 0);
    }

    /** Returns the bit shuffle with LZ4, as X-ray detectors write it. */
    public static Filter bitshuffleLz4() {
        return of(BITSHUFFLE, 0, 0, 0, 0, 2);
    }

    /**
     * Returns the bit shuffle with Zstandard.
     *
     * @param level as for {@link #zstd(int)}
     */
    public static Filter bitshuffleZstd(int level) {
        return of(BITSHUFFLE, 0, 0, 0, 0, 3, zstdLevel(level));
    }

    /** Returns LZF, which h5py reads without a plugin. */
    public static Filter lzf() {
        return of(LZF);
    }

    /**
     * Returns Blosc 1, which PyTables reads without a plugin.
     *
     * @param compressor what compresses each block
     * @param level from 0 (stored) to 9 (smallest)
     * @param shuffle how each block is rearranged first
     */
    public static Filter blosc(BloscCompressor compressor, int level, BloscShuffle shuffle) {
        return of(BLOSC, 0, 0, 0, 0, checked("The Blosc level", level, 0, 9), shuffle.code, compressor.code);
    }

    /**
     * Returns bzip2.
     *
     * @param level the block size in units of 100,000 bytes, from 1 to 9
     */
    public static Filter bzip2(int level) {
        return of(BZIP2, checked("The bzip2 level", level, 1, 9));
    }

    /** Returns the id registered with The HDF Group. */
    public int id() {
        return id;
    }

    /** Returns the usual name of a well-known id, or else the name that the file stores, or else {@code filter 123}. */
    public String name() {
        return NAMES.getOrDefault(id, storedName.isBlank() ? "filter " + id : storedName);
    }

    /** Returns a copy of the values that a file stores for the filter, which libhdf5 calls {@code cd_values}. */
    public int[] parameters() {
        return parameters.clone();
    }

    /**
     * Returns an equal filter that goes by the given name, unless its id is well known.
     *
     * @param name the name that a file stores for the filter
     */
    public Filter withName(String name) {
        return new Filter(id, parameters, name.strip());
    }

    /** Filters are equal when their ids and parameters are. Names do not count. */
    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Filter that && id == that.id && Arrays.equals(parameters, that.parameters);
    }

    @Override
    public int hashCode() {
        return 31 * id + Arrays.hashCode(parameters);
    }

    /** Returns the name and the settings that a user chooses, such as {@code deflate(4)} or {@code bitshuffle(lz4)}. */
    @Override
    public String toString() {
        String settings = settings();
        return settings.isEmpty() ? name() : name() + "(" + settings + ")";
    }

    private String settings() {
        return switch (id) {
            case SHUFFLE, FLETCHER32, LZF, LZ4 -> "";
            case BITSHUFFLE ->
                word(parameter(4, 0), "", "1", "lz4", "zstd") + (parameters.length > 5 ? ", " + parameters[5] : "");
            case BLOSC ->
                word(parameter(6, 0), "blosclz", "lz4", "lz4hc", "snappy", "zlib", "zstd") + ", " + parameter(4, 5)
                        + ", " + word(parameter(5, 1), "no shuffle", "shuffle", "bitshuffle");
            default -> Arrays.stream(parameters).mapToObj(Integer::toString).collect(joining(", "));
        };
    }

    private int parameter(int index, int absent) {
        return index < parameters.length ? parameters[index] : absent;
    }

    private static String word(int code, String... words) {
        return code >= 0 && code < words.length ? words[code] : Integer.toString(code);
    }

    private static int zstdLevel(int level) {
        return checked("The Zstandard level", level, MIN_ZSTD_LEVEL, MAX_ZSTD_LEVEL);
    }

    private static int checked(String what, int value, int min, int max) {
        if (value < min || value > max) {
            throw new IllegalArgumentException(what + " must be from " + min + " to " + max + ", but is " + value);
        }
        return value;
    }
}
