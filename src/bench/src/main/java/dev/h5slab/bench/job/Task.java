package dev.h5slab.bench.job;

import dev.h5slab.storage.FileOptions;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Path;
import java.util.List;

/** A job that brings its own inputs, and its own code for each contender that can do it. */
public non-sealed interface Task extends Job {
    /** Makes the files that it needs. */
    void provide(InputFiles inputs) throws IOException;

    /** Does all that is not timed, as {@link #peer} does. */
    Trial h5slab(FileOptions options, Arena arena);

    /** Prepares a peer that runs in a JVM, or throws {@link UnableException}. */
    default Trial peer(Peer peer, long chunkCache) {
        throw UnableException.unable("the benchmarks have no code for it");
    }

    /** Returns a verb of h5py_peer.py with its name=value arguments, or throws {@link UnableException}. */
    default List<String> python(Peer peer, PythonArguments arguments) throws IOException {
        throw UnableException.unable("the benchmarks have no code for it");
    }

    /** Makes inputs, unless an earlier run left them. */
    interface InputFiles {
        /** Makes those of another job. */
        void provide(Job job) throws IOException;

        /** Makes a file or a folder, which appears only once it is whole. */
        void make(Path path, Writer writer) throws IOException;
    }

    interface Writer {
        void write(Path path) throws IOException;
    }

    /** Gives the verb and the arguments of another job. */
    interface PythonArguments {
        List<String> of(Job job) throws IOException;
    }
}
