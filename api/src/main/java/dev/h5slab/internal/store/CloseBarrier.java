package dev.h5slab.internal.store;

import dev.h5slab.internal.file.Attachment;

/**
 * Makes a thread that closes a dataset's file wait for a change of several steps, which must not stop half way. It is
 * raised and closed under the dataset's exclusive lock.
 */
public final class CloseBarrier implements AutoCloseable {
    private final StoredDataset dataset;

    private final Attachment attachment = new Attachment() {
        @Override
        public void flush() {}

        @Override
        public void close() {
            dataset.exclusively(() -> {});
        }
    };

    private CloseBarrier(StoredDataset dataset) {
        this.dataset = dataset;
    }

    /** Throws if the file is closed already. */
    public static CloseBarrier raise(StoredDataset dataset) {
        var barrier = new CloseBarrier(dataset);
        dataset.handle().file().attach(barrier.attachment);
        return barrier;
    }

    @Override
    public void close() {
        dataset.handle().file().detach(attachment);
    }
}
