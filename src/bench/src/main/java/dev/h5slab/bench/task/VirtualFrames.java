package dev.h5slab.bench.task;

import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.bench.job.Element;
import dev.h5slab.bench.job.Job;
import dev.h5slab.bench.job.Peer;
import dev.h5slab.bench.job.Task;
import dev.h5slab.bench.job.Trial;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.type.Datatype;
import dev.h5slab.view.View;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.List;

/**
 * Opens a master file, reads single frames and closes it. Left open, libhdf5 would keep every source from the run
 * before, and so never again pay for reaching one.
 */
public record VirtualFrames(VirtualRead run) implements Task {
    @Override
    public void provide(InputFiles inputs) throws IOException {
        run.provide(inputs);
    }

    @Override
    public Trial h5slab(FileOptions options, Arena arena) {
        Job.Read read = run.read();
        Shape frame = read.memory().shape();
        MemorySegment memory = arena.allocate(read.byteSize(), 64);
        View frames = View.of(
                memory, Datatype.UINT16, frame.withLength(0, read.origins().size()));
        return Trial.filling(memory, Element.UINT16, () -> {
            try (var file = Hdf5File.open(read.input().file(), options)) {
                Dataset dataset = file.dataset(DATASET);
                for (int i = 0; i < read.origins().size(); i++) {
                    dataset.read(Selection.box(read.origins().get(i), frame), frames.slice(Slice.at(i)));
                }
            }
        });
    }

    @Override
    public List<String> python(Peer peer, PythonArguments arguments) throws IOException {
        var command = new ArrayList<>(run.python(peer, arguments));
        command.set(0, "frames");
        return command;
    }
}
