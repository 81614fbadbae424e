package dev.h5slab.bench.contender;

import dev.h5slab.bench.job.Job;
import dev.h5slab.bench.job.Peer;
import dev.h5slab.bench.job.Task;
import dev.h5slab.bench.job.Trial;
import dev.h5slab.bench.job.UnableException;

/** A library that does jobs. */
public interface Contender {
    /** Returns a peer that runs in a JVM. No two of them should share one. */
    static Contender of(Peer peer, long chunkCache) {
        return switch (peer) {
            case LIBHDF5 -> new Libhdf5Contender(new DirectCalls(chunkCache));
            case JNI -> new Libhdf5Contender(new JniCalls(chunkCache));
            case JHDF -> new JhdfContender();
            default -> throw UnableException.unable("it is the peer of other workloads");
        };
    }

    /** Does all that is not timed, or throws {@link UnableException}. */
    default Trial prepare(Job job) {
        return switch (job) {
            case Job.Read read -> read(read);
            case Job.Points points -> points(points);
            case Job.Write write -> write(write);
            case Job.Records records -> records(records);
            case Job.Append append -> append(append.table());
            case Job.Repack _ -> throw UnableException.unable("it is no command");
            case Job.Find find -> find(find);
            case Task _ -> throw new IllegalArgumentException("A task prepares its own trials");
        };
    }

    Trial read(Job.Read job);

    Trial points(Job.Points job);

    Trial write(Job.Write job);

    Trial records(Job.Records job);

    Trial append(Job.Write table);

    Trial find(Job.Find job);
}
