package dev.h5slab.bench.task;

import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.Node;
import dev.h5slab.bench.job.Digests;
import dev.h5slab.bench.job.Job;
import dev.h5slab.bench.job.Peer;
import dev.h5slab.bench.job.Task;
import dev.h5slab.bench.job.Trial;
import dev.h5slab.space.Selection;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.type.Datatype;
import dev.h5slab.view.View;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Opens a file on a web server anew for each run, and reads one block of its frames or lists its datasets.
 *
 * @param local a {@link Job.Read} of one block, or a {@link Job.Find} for its file
 * @param address the file in which the server leaves its URL
 * @param cache the kind of fsspec's cache that is fastest for the job
 * @param blockMiB the size of that cache's blocks
 */
public record RemoteRead(Job local, Path address, String cache, int blockMiB) implements Task {
    public Path file() {
        return local instanceof Job.Read read ? read.input().file() : ((Job.Find) local).file();
    }

    @Override
    public void provide(InputFiles inputs) throws IOException {
        inputs.provide(local);
    }

    @Override
    public Trial h5slab(FileOptions options, Arena arena) {
        if (!(local instanceof Job.Read read)) {
            return Trial.returning(
                    opening(
                            options,
                            file -> file.walk(Dataset.class).map(Node::path).toList()),
                    Digests::of);
        }
        View target = View.allocate(Datatype.UINT16, read.memory().shape(), arena);
        Selection block = Selection.box(read.origins().getFirst(), target.shape());
        Supplier<View> run = opening(options, file -> {
            file.dataset(DATASET).read(block, target);
            return target;
        });
        return Trial.returning(
                run, filled -> Digests.of(filled.segment(), read.memory().element()));
    }

    private <T> Supplier<T> opening(FileOptions options, Function<Hdf5File, T> job) {
        String server = server();
        return () -> {
            try (var file = Hdf5File.open(URI.create(server + "/" + System.nanoTime()), options)) {
                return job.apply(file);
            }
        };
    }

    private String server() {
        try {
            return Files.readString(address);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public List<String> python(Peer peer, PythonArguments arguments) throws IOException {
        var command = new ArrayList<>(arguments.of(local));
        command.set(0, local instanceof Job.Read ? "remote_read" : "remote_list");
        command.addAll(List.of("server=" + server(), "cache_type=" + cache, "block_size=" + (blockMiB << 20)));
        return command;
    }
}
