package dev.h5slab.internal.convert;

import static dev.h5slab.type.Datatype.BOOL;
import static dev.h5slab.type.Datatype.FLOAT16;
import static dev.h5slab.type.Datatype.FLOAT32;
import static dev.h5slab.type.Datatype.FLOAT64;
import static dev.h5slab.type.Datatype.INT32;
import static dev.h5slab.type.Datatype.INT64;
import static dev.h5slab.type.Datatype.UINT16;
import static dev.h5slab.type.Datatype.UINT32;
import static dev.h5slab.type.Datatype.UINT64;
import static dev.h5slab.type.Datatype.ascii;
import static dev.h5slab.type.Datatype.utf8;
import static java.nio.ByteOrder.BIG_ENDIAN;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.h5slab.error.Hdf5Exception;
import dev.h5slab.type.BitfieldType;
import dev.h5slab.type.ComplexType;
import dev.h5slab.type.Datatype;
import dev.h5slab.type.EnumType;
import dev.h5slab.type.OpaqueType;
import dev.h5slab.type.Overflow;
import java.lang.foreign.MemorySegment;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Map;
import org.junit.jupiter.api.Test;

class ScalarsTest {
    private final byte[] bytes = new byte[8];
    private final MemorySegment segment = MemorySegment.ofArray(bytes);

    private Object stored(Datatype type, Object value) {
        Scalars.set(type, segment, 0, value);
        return Scalars.get(type, segment, 0);
    }

    @Test
    void theClassOfAValueFollowsFromItsType() {
        assertThat(stored(UINT32, 7)).isEqualTo(7L);
        assertThat(stored(UINT64, 7)).isEqualTo(BigInteger.valueOf(7));
        assertThat(stored(BitfieldType.of(1), 200)).isEqualTo(200L);
        assertThat(stored(FLOAT16, 1.5)).isEqualTo(1.5f);
        assertThat(stored(FLOAT64, new BigDecimal("0.1"))).isEqualTo(0.1);
        assertThat(stored(BOOL, true)).isEqualTo(true);
        assertThat(stored(utf8(4), "é")).isEqualTo("é");
        assertThat(stored(new OpaqueType(2, ""), new byte[] {1, 2})).isEqualTo(new byte[] {1, 2});
        assertThat(stored(new ComplexType(FLOAT32), Map.of("r", 1, "i", -2))).isEqualTo(Map.of("r", 1f, "i", -2f));
    }

    @Test
    void anEnumTakesConstantsNamesAndNamelessNumbers() {
        EnumType type = EnumType.of(UINT16.withOrder(BIG_ENDIAN), "THROW", "SATURATE");
        assertThat(stored(type, Overflow.SATURATE)).isEqualTo("SATURATE");
        assertThat(bytes).startsWith(0, 1);
        assertThat(stored(type, 0)).isEqualTo("THROW");
        assertThat(stored(type, 9)).isEqualTo(9L);
        assertThatThrownBy(() -> stored(type, "WRAP")).isInstanceOf(Hdf5Exception.class);
    }

    @Test
    void aValueThatDoesNotFitStoresNothing() {
        assertThatThrownBy(() -> stored(ascii(2), "abc")).hasMessage("The value \"abc\" does not fit ascii(2)");
        assertThatThrownBy(() -> stored(INT32, Double.NaN)).hasMessage("The value NaN does not fit int32");
        assertThatThrownBy(() -> stored(INT64, new BigDecimal("1e999999999"))).isInstanceOf(Hdf5Exception.class);
        assertThatThrownBy(() -> stored(new ComplexType(FLOAT16), Map.of("r", 1, "i", 1e9)))
                .isInstanceOf(Hdf5Exception.class);
        assertThatIllegalArgumentException().isThrownBy(() -> stored(INT32, "1"));
        assertThatIllegalArgumentException().isThrownBy(() -> stored(utf8(8), "\uD83D"));
        assertThat(bytes).containsOnly(0);
    }
}
