package dev.h5slab.reliability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.Contents;
import dev.h5slab.Dataset;
import dev.h5slab.Group;
import dev.h5slab.Hdf5File;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Filter;
import dev.h5slab.storage.Route;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.TransferOptions;
import dev.h5slab.type.Datatype;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.stream.LongStream;

/** Data whose every element follows from its position, and storage that sends it down each route. */
final class Samples {
    static final Storage PLAIN_CHUNKS = Storage.chunked(8192);
    static final Storage DEFLATED = PLAIN_CHUNKS.shuffle().deflate(1);
    static final Storage ZSTD = PLAIN_CHUNKS.filter(Filter.zstd(1));

    private Samples() {}

    /** Never 0, so that a hole cannot pass for data, and too irregular to compress away. */
    static long at(long index) {
        long mixed = (index + 1) * 0x9E37_79B9_7F4A_7C15L;
        return (mixed ^ mixed >>> 32) * 0x9E37_79B9_7F4A_7C15L >>> 20 | 1;
    }

    static long[] rows(long from, long count) {
        return LongStream.range(from, from + count).map(Samples::at).toArray();
    }

    /** Names the first wrong row, without printing millions of right ones. */
    static void assertRows(long[] actual, long from, long count) {
        assertThat(Arrays.mismatch(actual, rows(from, count)))
                .as("the first wrong row of %d, where %d are due", actual.length, count)
                .isEqualTo(-1);
    }

    /** Reads by way of native memory, which every route can fill. */
    static long[] readOffHeap(Contents contents) {
        try (Arena arena = Arena.ofConfined()) {
            return contents.read(Datatype.INT64, arena).segment().toArray(ValueLayout.JAVA_LONG);
        }
    }

    static Dataset growing(Group group, String name, Storage storage) {
        return group.createDataset(name, Datatype.INT64, Shape.of(0), storage.unlimited(0));
    }

    static Dataset via(Route route, Dataset dataset) {
        return dataset.with(TransferOptions.defaults().withRoute(route));
    }

    static Path fileWith(Path path, long count, Storage storage) {
        try (var file = Hdf5File.create(path)) {
            file.write("data", rows(0, count), storage);
        }
        return path;
    }

    static void truncate(Path path, long size) {
        try (var file = new RandomAccessFile(path.toFile(), "rw")) {
            file.setLength(size);
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
