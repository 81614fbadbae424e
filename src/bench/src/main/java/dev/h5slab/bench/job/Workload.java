package dev.h5slab.bench.job;

/** A named job, and the least ratio of the peer's time to h5slab's that it should reach. */
public record Workload(String name, Group group, String description, Peer peer, double target, Job job) {
    /** The workloads that run together. */
    public enum Group {
        MAIN,
        GENERAL,
        GROWTH
    }
}
