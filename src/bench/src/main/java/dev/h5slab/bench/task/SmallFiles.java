package dev.h5slab.bench.task;

import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.bench.contender.DirectFiles;
import dev.h5slab.bench.contender.DirectSmallFile;
import dev.h5slab.bench.job.Peer;
import dev.h5slab.bench.job.Task;
import dev.h5slab.bench.job.Trial;
import dev.h5slab.storage.FileOptions;
import io.jhdf.HdfFile;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.ToLongFunction;
import java.util.stream.IntStream;
import java.util.stream.LongStream;

/** Opens small files in turn, and sums a dataset and an attribute of each. */
public record SmallFiles(Path folder, int count) implements Task {
    private static final String LABEL = "gain";

    @Override
    public void provide(InputFiles inputs) throws IOException {
        inputs.make(folder, partial -> {
            Files.createDirectory(partial);
            for (int i = 0; i < count; i++) {
                DirectFiles.writeSmall(
                        partial.resolve(i + ".h5"),
                        LABEL,
                        LongStream.range(i, i + 100L).toArray());
            }
        });
    }

    @Override
    public Trial h5slab(FileOptions options, Arena arena) {
        return summing(path -> {
            try (var file = Hdf5File.open(path, options)) {
                Dataset dataset = file.dataset(DATASET);
                return LongStream.of(dataset.readLongs()).sum()
                        + dataset.attributes().get(LABEL).readLong();
            }
        });
    }

    @Override
    public Trial peer(Peer peer, long chunkCache) {
        return switch (peer) {
            case LIBHDF5 -> {
                var direct = new DirectSmallFile();
                yield summing(path -> direct.sum(path, LABEL));
            }
            case JHDF -> summing(SmallFiles::jhdf);
            default -> Task.super.peer(peer, chunkCache);
        };
    }

    private static long jhdf(Path path) {
        try (var file = new HdfFile(path)) {
            var dataset = file.getDatasetByPath(DATASET);
            return LongStream.of((long[]) dataset.getData()).sum()
                    + (long) dataset.getAttribute(LABEL).getData();
        }
    }

    @Override
    public List<String> python(Peer peer, PythonArguments arguments) {
        return List.of("small_files", "folder=" + folder, "count=" + count, "label=" + LABEL);
    }

    private Trial summing(ToLongFunction<Path> reader) {
        List<Path> paths = IntStream.range(0, count)
                .mapToObj(i -> folder.resolve(i + ".h5"))
                .toList();
        return Trial.returning(() -> paths.stream().mapToLong(reader).sum(), String::valueOf);
    }
}
