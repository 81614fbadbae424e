package dev.h5slab.bench.job;

/** Says that a peer is not installed, or has no way to do a job. */
public final class UnableException extends RuntimeException {
    private static final long serialVersionUID = 1;

    private UnableException(String message) {
        super(message);
    }

    public static UnableException unable(String reason) {
        return new UnableException("unable: " + reason);
    }

    public static UnableException absent(String reason) {
        return new UnableException("absent: " + reason);
    }
}
