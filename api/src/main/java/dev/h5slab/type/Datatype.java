package dev.h5slab.type;

import static java.util.Objects.requireNonNull;

import dev.h5slab.space.Shape;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.StructLayout;
import java.util.List;

/**
 * The type of an element, as an immutable value. The cases cover every HDF5 class, and {@link RawType} carries what
 * cannot be interpreted. The constants have the machine's byte order.
 *
 * {@snippet :
 * CompoundType tick = Datatype.compound()
 *         .add("price", Datatype.FLOAT32)
 *         .add("label", Datatype.ascii(1));
 * }
 */
// No default methods here: they would tie each case's class initialisation to these constants, which can deadlock.
public sealed interface Datatype permits AtomicType, ArrayType, SequenceType, CompoundType {
    /** The deepest nesting of compounds, arrays and sequences that is read or written. */
    int MAX_NESTING = 64;

    /** A signed 8-bit integer. */
    IntegerType INT8 = IntegerType.of(1, true);

    /** A signed 16-bit integer. */
    IntegerType INT16 = IntegerType.of(2, true);

    /** A signed 32-bit integer. */
    IntegerType INT32 = IntegerType.of(4, true);

    /** A signed 64-bit integer. */
    IntegerType INT64 = IntegerType.of(8, true);

    /** An unsigned 8-bit integer. */
    IntegerType UINT8 = IntegerType.of(1, false);

    /** An unsigned 16-bit integer. */
    IntegerType UINT16 = IntegerType.of(2, false);

    /** An unsigned 32-bit integer. */
    IntegerType UINT32 = IntegerType.of(4, false);

    /** An unsigned 64-bit integer. */
    IntegerType UINT64 = IntegerType.of(8, false);

    /** IEEE half precision. */
    FloatType FLOAT16 = FloatType.of(5, 10);

    /** The upper half of a single-precision float. */
    FloatType BFLOAT16 = FloatType.of(8, 7);

    /** IEEE single precision. */
    FloatType FLOAT32 = FloatType.of(8, 23);

    /** IEEE double precision. */
    FloatType FLOAT64 = FloatType.of(11, 52);

    /** The one-byte enum of FALSE and TRUE that h5py uses for booleans. */
    EnumType BOOL = EnumType.of(INT8, "FALSE", "TRUE");

    /** UTF-8 text of any length. */
    VariableStringType STRING = new VariableStringType(Encoding.UTF8);

    /** Returns ASCII text of at most {@code size} bytes, padded with zeros. */
    static FixedStringType ascii(long size) {
        return new FixedStringType(size, FixedStringType.Padding.NULL_PADDED, Encoding.ASCII);
    }

    /** Returns UTF-8 text of at most {@code size} bytes, padded with zeros. */
    static FixedStringType utf8(long size) {
        return new FixedStringType(size, FixedStringType.Padding.NULL_PADDED, Encoding.UTF8);
    }

    /** Returns a fixed-size array of elements. */
    static ArrayType array(Datatype element, long... lengths) {
        return new ArrayType(element, Shape.of(lengths));
    }

    /** Returns a variable-length sequence of elements. */
    static SequenceType sequence(Datatype element) {
        return new SequenceType(element);
    }

    /** Returns a compound with no members, to {@linkplain CompoundType#add add} to. */
    static CompoundType compound() {
        return new CompoundType(0, List.of());
    }

    /** Returns the compound of {@code r} and {@code i} that h5py reads as a complex number on every libhdf5. */
    static CompoundType complex(FloatType part) {
        return compound().add("r", part).add("i", part);
    }

    /**
     * Returns the type that a layout describes. Integers come out signed, {@code char} as {@link #UINT16}, and a
     * sequence as an array.
     *
     * @throws IllegalArgumentException if the layout holds an address, a union or an unnamed member
     */
    static Datatype of(MemoryLayout layout) {
        return LayoutReader.read(layout, null);
    }

    /** Returns the compound that a struct describes, with the struct's offsets, padding and byte orders. */
    static CompoundType of(StructLayout layout) {
        return LayoutReader.struct(layout, null);
    }

    /**
     * Returns the type that a layout describes, taking from {@code stored} what a layout cannot say: that an integer of
     * the same size is unsigned, a half float or an enum, and that a sequence of bytes is text.
     */
    static Datatype of(MemoryLayout layout, Datatype stored) {
        return LayoutReader.read(layout, requireNonNull(stored));
    }

    /** Returns the bytes that one element takes. For variable-length data, that is the size of libhdf5's pointer. */
    long size();

    /**
     * Returns the layout of one element. What has no Java carrier is an integer of the same size or a sequence of
     * bytes, and alignment is relaxed where a member's offset demands it.
     *
     * @throws UnsupportedOperationException unless the type {@linkplain #isViewable() is viewable}
     */
    MemoryLayout layout();

    /**
     * Tells whether elements are plain bytes that a view can hold. Variable-length data and references are not; they
     * travel as Java values.
     */
    boolean isViewable();

    /** Returns this type with no gaps between members, as new datasets store it. */
    Datatype packed();

    /**
     * Returns this type as a C compiler on this machine would hold it: in native byte order, with integers of odd
     * precision widened to their whole size, and with members aligned.
     */
    Datatype toNative();
}
