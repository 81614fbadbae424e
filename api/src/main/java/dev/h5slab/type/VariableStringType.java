package dev.h5slab.type;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.util.Objects.requireNonNull;

/**
 * Text of any length.
 *
 * @param encoding the declared character set
 */
public record VariableStringType(Encoding encoding) implements AtomicType {
    /** Checks for null. */
    public VariableStringType {
        requireNonNull(encoding);
    }

    @Override
    public long size() {
        return ADDRESS.byteSize();
    }

    @Override
    public boolean isViewable() {
        return false;
    }

    @Override
    public String toString() {
        return encoding == Encoding.ASCII ? "string(ascii)" : "string";
    }
}
