package dev.h5slab.internal.file;

import dev.h5slab.internal.lib.H5O;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What all handles on one object share. A newer object at the same address gets a state of its own. */
public final class ObjectState {
    /** What a higher layer keeps for the object. */
    public interface Extension {
        /** Drops whatever was read from the file. */
        void forget();
    }

    private final long address;
    private final H5O.Kind kind;
    private final AtomicLong version = new AtomicLong();
    private volatile @Nullable Extension extension;
    volatile boolean deleted;
    /** Only opening by path can tell libhdf5 where a dataset's external files are. */
    boolean hasExternalFiles;

    ObjectState(long address, H5O.Kind kind) {
        this.address = address;
        this.kind = kind;
    }

    public boolean isDeleted() {
        return deleted;
    }

    public long address() {
        return address;
    }

    public H5O.Kind kind() {
        return kind;
    }

    /** Changes whenever a dataset's elements may have. */
    public long version() {
        return version.get();
    }

    public void elementsChanged() {
        version.incrementAndGet();
    }

    public synchronized Extension extension(Supplier<Extension> first) {
        Extension present = extension;
        if (present == null) {
            present = first.get();
            extension = present;
        }
        return present;
    }

    /** Drops all that is cached of the object. */
    public void forget() {
        Extension present = extension;
        if (present != null) {
            present.forget();
        }
        elementsChanged();
    }
}
