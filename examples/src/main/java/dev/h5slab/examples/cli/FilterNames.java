package dev.h5slab.examples.cli;

import dev.h5slab.storage.Filter;
import java.util.List;
import java.util.Locale;

/** Reads a filter as it is typed: a name and perhaps a level, such as {@code gzip=4}. */
final class FilterNames {
    static final String ALL = "gzip[=0-9], zstd[=1-22], lz4, lzf, bzip2[=1-9], blosc[=0-9], bitshuffle-lz4, "
            + "bitshuffle-zstd[=1-22], shuffle, fletcher32 or none";

    private FilterNames() {}

    /**
     * Returns the filter, or nothing for {@code none}.
     *
     * @throws IllegalArgumentException if there is no such filter or level
     */
    static List<Filter> parse(String text) {
        String[] parts = text.split("=", 2);
        String name = parts[0].strip().toLowerCase(Locale.ROOT);
        return switch (name) {
            case "gzip", "deflate" -> List.of(Filter.deflate(level(parts, 4)));
            case "zstd" -> List.of(Filter.zstd(level(parts, 3)));
            case "bzip2" -> List.of(Filter.bzip2(level(parts, 9)));
            case "blosc" ->
                List.of(Filter.blosc(Filter.BloscCompressor.LZ4, level(parts, 5), Filter.BloscShuffle.BYTE));
            case "bitshuffle-zstd" -> List.of(Filter.bitshuffleZstd(level(parts, 3)));
            case "bitshuffle-lz4" -> withoutLevel(parts, Filter.bitshuffleLz4());
            case "lz4" -> withoutLevel(parts, Filter.lz4());
            case "lzf" -> withoutLevel(parts, Filter.lzf());
            case "shuffle" -> withoutLevel(parts, Filter.shuffle());
            case "fletcher32" -> withoutLevel(parts, Filter.fletcher32());
            case "none" -> withoutLevel(parts);
            default -> throw new IllegalArgumentException("It is not one of " + ALL);
        };
    }

    private static int level(String[] parts, int usual) {
        try {
            return parts.length == 1 ? usual : Integer.parseInt(parts[1].strip());
        } catch (NumberFormatException notWhole) {
            throw new IllegalArgumentException("The level must be a whole number", notWhole);
        }
    }

    private static List<Filter> withoutLevel(String[] parts, Filter... filters) {
        if (parts.length > 1) {
            throw new IllegalArgumentException("It takes no level");
        }
        return List.of(filters);
    }
}
