package dev.h5slab.type;

import static java.util.Objects.requireNonNull;

/**
 * The complex class of libhdf5 2.x: a real part, then an imaginary one. Older libraries cannot open it, so prefer
 * {@link Datatype#complex}. The two convert to each other.
 *
 * @param part the type of each part
 */
public record ComplexType(FloatType part) implements AtomicType {
    /** Checks for null. */
    public ComplexType {
        requireNonNull(part);
    }

    @Override
    public long size() {
        return 2 * part.size();
    }

    @Override
    public ComplexType toNative() {
        return new ComplexType(part.toNative());
    }

    @Override
    public String toString() {
        return "complex<" + part + ">";
    }
}
