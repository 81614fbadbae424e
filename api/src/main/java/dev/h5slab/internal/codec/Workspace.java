package dev.h5slab.internal.codec;

import dev.h5slab.internal.codec.scratch.Scratch;

/** What one thread at a time needs to encode and decode chunks, on loan from bounded pools. */
public final class Workspace implements AutoCloseable {
    final Scratch scratch = Scratch.take();

    private Workspace() {}

    /** Borrows a workspace, without waiting. */
    public static Workspace take() {
        return new Workspace();
    }

    /** Returns everything to the pools. Closing again does nothing. */
    @Override
    public void close() {
        scratch.close();
    }
}
