package dev.h5slab;

import dev.h5slab.internal.file.link.NamedTypes;
import dev.h5slab.internal.store.AttributeValues;
import dev.h5slab.internal.store.Pointer;
import dev.h5slab.space.Shape;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.ReferenceType;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** A small named value on a node. It is read from the file each time, so it shows a later value of the same name. */
public final class Attribute implements Contents {
    private final Node owner;
    private final String name;

    Attribute(Node owner, String name) {
        this.owner = owner;
        this.name = name;
    }

    /** Returns the name. */
    public String name() {
        return name;
    }

    /** Returns the node that has this attribute. */
    public Node owner() {
        return owner;
    }

    @Override
    public Datatype type() {
        return AttributeValues.type(owner.handle, name);
    }

    @Override
    public Shape shape() {
        return AttributeValues.shape(owner.handle, name);
    }

    /** Returns the named type that this attribute shares, as {@link Dataset#namedType()} does. */
    public Optional<NamedType> namedType() {
        return AttributeValues.useType(owner.handle, name, type -> NamedTypes.behind(owner.handle, type))
                .map(NamedType::new);
    }

    /** Returns a reference to this attribute. Storing it needs {@link ReferenceType#UNIVERSAL}, and libhdf5 1.12. */
    public Reference reference() {
        return new Reference(Pointer.to(owner.handle, null, name));
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof Attribute that && owner.equals(that.owner) && name.equals(that.name);
    }

    @Override
    public int hashCode() {
        return 31 * owner.hashCode() + name.hashCode();
    }

    @Override
    public String toString() {
        return owner + "@" + name;
    }
}
