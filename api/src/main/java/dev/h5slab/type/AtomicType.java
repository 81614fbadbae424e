package dev.h5slab.type;

import java.lang.foreign.MemoryLayout;

/** A type that is not built from members or elements of arbitrary types. */
public sealed interface AtomicType extends Datatype
        permits IntegerType,
                FloatType,
                ComplexType,
                EnumType,
                BitfieldType,
                FixedStringType,
                VariableStringType,
                OpaqueType,
                ReferenceType,
                RawType {
    @Override
    default MemoryLayout layout() {
        return LayoutWriter.write(this);
    }

    @Override
    default boolean isViewable() {
        return true;
    }

    @Override
    default AtomicType packed() {
        return this;
    }

    @Override
    default AtomicType toNative() {
        return this;
    }
}
