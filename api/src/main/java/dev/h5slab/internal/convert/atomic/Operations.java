package dev.h5slab.internal.convert.atomic;

import dev.h5slab.internal.convert.loop.ByteCopy;
import dev.h5slab.internal.convert.loop.Kernel;
import dev.h5slab.internal.convert.loop.Operation;
import dev.h5slab.internal.convert.loop.WordConverter;
import dev.h5slab.type.ArrayType;
import dev.h5slab.type.AtomicType;
import dev.h5slab.type.BitfieldType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.type.FixedStringType;
import dev.h5slab.type.FloatType;
import dev.h5slab.type.IntegerType;
import dev.h5slab.type.OpaqueType;
import dev.h5slab.type.RawType;
import java.lang.foreign.MemorySegment;
import org.jspecify.annotations.Nullable;

/** Chooses the operation for a pair of atomic types. */
public final class Operations {
    private Operations() {}

    /** Returns null if the types do not convert. */
    public static @Nullable Operation between(Datatype from, Datatype to, boolean saturate) {
        if (!from.isViewable() || !to.isViewable()) {
            return null;
        }
        if (from instanceof AtomicType && from.equals(to)) {
            return new ByteCopy(from.size());
        }
        if (from instanceof FixedStringType || to instanceof FixedStringType) {
            FixedStringType source = asText(from);
            FixedStringType target = asText(to);
            if (source == null || target == null) {
                return null;
            }
            return text(source, target);
        }
        if ((isBlob(from) && isByteArray(to)) || (isByteArray(from) && isBlob(to))) {
            return from.size() == to.size() ? new ByteCopy(from.size()) : null;
        }
        if (from instanceof RawType || to instanceof RawType) {
            return TimeSeconds.between(from, to, saturate);
        }
        Datatype source = asNumber(from);
        Datatype target = asNumber(to);
        if (source == null || target == null) {
            return null;
        }
        if (to instanceof EnumType named) {
            return source instanceof IntegerType integer ? toEnum(from, integer, named) : null;
        }
        return numbers(source, target, saturate);
    }

    private static Operation text(FixedStringType from, FixedStringType to) {
        if (from.size() == to.size() && from.padding() == to.padding()) {
            return new ByteCopy(from.size());
        }
        var general = new TextCopy(from, to);
        WordConverter word = ShortText.of(from, to);
        return word == null ? general : new Kernel(from, word, to, general.mayFail());
    }

    private static Operation toEnum(Datatype from, IntegerType source, EnumType to) {
        if (from instanceof EnumType named
                && named.members().equals(to.members())
                && source.signed() == to.base().signed()) {
            return numbers(source, to.base(), false);
        }
        WordConverter table = EnumTable.of(from, source, to);
        return table == null ? new EnumMapping(from, source, to) : new Kernel(source, table, to.base(), true);
    }

    private static Operation numbers(Datatype source, Datatype target, boolean saturate) {
        if (source.equals(target)
                && source instanceof IntegerType integer
                && integer.precision() == 8 * source.size()) {
            return new ByteCopy(source.size());
        }
        WordConverter word = NumberConverters.between(source, target, saturate);
        boolean lacksNan =
                source instanceof FloatType && target instanceof FloatType real && ExactNumber.fractionBits(real) == 0;
        boolean mayFail = lacksNan || (!saturate && !alwaysFits(source, target));
        return word == null
                ? new WideNumbers(source, target, saturate, mayFail)
                : new Kernel(source, word, target, mayFail);
    }

    /** Returns the integer or float that a type stores, or null. */
    public static @Nullable Datatype asNumber(Datatype type) {
        if (type instanceof IntegerType || type instanceof FloatType) {
            return type;
        }
        if (type instanceof BitfieldType bits) {
            return bits.asInteger();
        }
        return type instanceof EnumType named ? named.base() : null;
    }

    public static @Nullable FixedStringType asText(Datatype type) {
        if (type instanceof FixedStringType text) {
            return text;
        }
        return isByteArray(type) ? Datatype.utf8(type.size()) : null;
    }

    private static boolean isBlob(Datatype type) {
        return type instanceof OpaqueType || type instanceof RawType;
    }

    private static boolean isByteArray(Datatype type) {
        return type instanceof ArrayType array
                && ((array.element() instanceof IntegerType integer && integer.size() == 1 && integer.precision() == 8)
                        || isByteArray(array.element()));
    }

    public static boolean alwaysFits(Datatype from, Datatype to) {
        if (to instanceof FloatType target) {
            long topPower = ExactNumber.topExponent(target) - 1 - target.bias();
            return from instanceof IntegerType source
                    ? target.exponentBits() > 1 && valueBits(source) <= topPower
                    : ExactNumber.holds(target, (FloatType) from);
        }
        IntegerType target = (IntegerType) to;
        return from instanceof IntegerType source
                && (target.signed() || !source.signed())
                && valueBits(source) <= valueBits(target);
    }

    private static int valueBits(IntegerType type) {
        return type.precision() - (type.signed() ? 1 : 0);
    }

    /** Converts numbers of any width through their exact value. */
    private record WideNumbers(Datatype from, Datatype to, boolean saturate, boolean mayFail)
            implements Operation.Elementwise {
        @Override
        public boolean convert(MemorySegment src, long srcAt, MemorySegment dst, long dstAt) {
            return ExactNumber.read(from, src, srcAt).write(to, saturate, dst, dstAt);
        }
    }
}
