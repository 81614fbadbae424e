package dev.h5slab.type;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.util.Objects.requireNonNull;

import java.lang.foreign.MemoryLayout;

/**
 * Any number of elements: HDF5's variable-length class.
 *
 * @param element the type of each
 */
public record SequenceType(Datatype element) implements Datatype {
    /** Checks for null. */
    public SequenceType {
        requireNonNull(element);
    }

    @Override
    public long size() {
        return 2 * ADDRESS.byteSize();
    }

    @Override
    public MemoryLayout layout() {
        return LayoutWriter.write(this);
    }

    @Override
    public boolean isViewable() {
        return false;
    }

    @Override
    public SequenceType packed() {
        return new SequenceType(element.packed());
    }

    @Override
    public SequenceType toNative() {
        return new SequenceType(element.toNative());
    }

    @Override
    public String toString() {
        return "sequence<" + element + ">";
    }
}
