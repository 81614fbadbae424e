package dev.h5slab;

import dev.h5slab.space.Shape;
import dev.h5slab.type.ComplexType;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;

/** One member of each element of other contents. */
record Column(Contents whole, String name, Datatype type) implements Contents {
    static Column of(Contents whole, String name) {
        Datatype stored = whole.type();
        Datatype members = stored instanceof ComplexType complex ? Datatype.complex(complex.part()) : stored;
        if (!(members instanceof CompoundType compound)) {
            throw new IllegalArgumentException(whole + " holds " + stored + ", which has no member \"" + name + "\"");
        }
        return new Column(whole, name, compound.member(name).type());
    }

    /** Returns the compound that asks the whole for this member alone. */
    CompoundType alone(Datatype wanted) {
        return Datatype.compound().add(name, wanted);
    }

    @Override
    public Shape shape() {
        return whole.shape();
    }

    @Override
    public String toString() {
        return whole + " column " + name;
    }
}
