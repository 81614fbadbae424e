package dev.h5slab.bench.task;

import static java.util.Objects.requireNonNull;

import dev.h5slab.Hdf5File;
import dev.h5slab.bench.contender.Contender;
import dev.h5slab.bench.contender.H5slabContender;
import dev.h5slab.bench.job.Job;
import dev.h5slab.bench.job.Peer;
import dev.h5slab.bench.job.Sources;
import dev.h5slab.bench.job.Task;
import dev.h5slab.bench.job.Trial;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.VirtualSource;
import dev.h5slab.type.Datatype;
import dev.h5slab.view.View;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Reads frames through a master file, whose virtual dataset joins the source files beside it along the first axis.
 *
 * @param read the job, whose input is the master file and says how each source is stored
 * @param plain the same job on one ordinary dataset, if there is one
 */
public record VirtualRead(Job.Read read, int files, Job.@Nullable Read plain) implements Task {
    @Override
    public void provide(InputFiles inputs) throws IOException {
        // The flat file of frames, which is what writing them would need.
        inputs.provide(read.input());
        if (plain != null) {
            inputs.provide(plain);
        }
        inputs.make(requireNonNull(read.input().file().getParent()), this::write);
    }

    private void write(Path folder) throws IOException {
        Files.createDirectory(folder);
        Job.Write whole = read.input();
        Shape shape = whole.memory().shape();
        var sources = new ArrayList<VirtualSource>();
        try (var arena = Arena.ofConfined()) {
            View frames = View.allocate(Datatype.UINT16, shape, arena);
            Sources.load(whole, frames.segment());
            for (int i = 0; i < files; i++) {
                Slice rows = Slice.range(shape.length(0) * i / files, shape.length(0) * (i + 1) / files);
                String name = "part-" + i + ".h5";
                try (var file = Hdf5File.create(folder.resolve(name))) {
                    file.write(DATASET, frames.slice(rows), H5slabContender.storage(whole));
                }
                sources.add(new VirtualSource(name, "/" + DATASET, Selection.all(), Selection.of(rows)));
            }
        }
        try (var master = Hdf5File.create(folder.resolve(whole.file().getFileName()))) {
            master.createDataset(DATASET, Datatype.UINT16, shape, Storage.virtual(sources));
        }
    }

    @Override
    public Trial h5slab(FileOptions options, Arena arena) {
        return new H5slabContender(options, arena).read(read);
    }

    @Override
    public Trial peer(Peer peer, long chunkCache) {
        if (peer == Peer.DIRECT && plain != null) {
            return new H5slabContender(FileOptions.defaults().withChunkCache(chunkCache), Arena.global()).read(plain);
        }
        return Contender.of(peer, chunkCache).read(read);
    }

    @Override
    public List<String> python(Peer peer, PythonArguments arguments) throws IOException {
        return arguments.of(read);
    }
}
