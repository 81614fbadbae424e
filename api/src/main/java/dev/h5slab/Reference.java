package dev.h5slab;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.internal.store.Pointer;
import dev.h5slab.space.Selection;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A stored pointer to a node, a region of a dataset or an attribute. Immutable, and good while its file is open. */
public final class Reference {
    static final Pointer.Wrapper WRAPPER = new Pointer.Wrapper() {
        @Override
        public Object wrap(Pointer pointer) {
            return new Reference(pointer);
        }

        @Override
        public @Nullable Pointer unwrap(Object value) {
            return value instanceof Reference reference ? reference.pointer : null;
        }
    };

    private final Pointer pointer;

    Reference(Pointer pointer) {
        this.pointer = pointer;
    }

    /**
     * Returns the node that this points at, or into.
     *
     * @throws Hdf5Exception if the reference leads nowhere
     */
    public Node node() {
        return Node.of(pointer.target());
    }

    /** Returns the dataset that this points at, or into, and throws if it is anything else. */
    public Dataset dataset() {
        return Group.as(Dataset.class, node());
    }

    /** Returns the group that this points at, and throws if it is anything else. */
    public Group group() {
        return Group.as(Group.class, node());
    }

    /** Returns the selected part of the dataset, if this points at a region. */
    public Optional<Selection> region() {
        return Optional.ofNullable(pointer.region());
    }

    /** Returns the attribute's name, if this points at an attribute. */
    public Optional<String> attributeName() {
        return Optional.ofNullable(pointer.attribute());
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Reference that
                && pointer.file().isSameFile(that.pointer.file())
                && pointer.address() == that.pointer.address()
                && region().equals(that.region())
                && attributeName().equals(that.attributeName());
    }

    @Override
    public int hashCode() {
        return Long.hashCode(pointer.address());
    }

    @Override
    public String toString() {
        return "reference to address " + pointer.address() + " of "
                + pointer.file().name()
                + region().map(region -> " " + region).orElse("")
                + attributeName().map(name -> " @" + name).orElse("");
    }
}
