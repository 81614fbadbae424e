package dev.h5slab.internal.logical;

import java.math.BigDecimal;

/** The digits of a decimal, and how many of them follow the point. */
public record DecimalScale(int precision, int scale) implements Meaning {
    public static final int DIGITS_OF_LONG = 18;
    public static final int MOST_DIGITS = 38;

    public DecimalScale {
        if (precision < 1 || precision > MOST_DIGITS || scale < -MOST_DIGITS || scale > MOST_DIGITS) {
            throw new IllegalArgumentException("A decimal has a precision from 1 to 38 and a scale from -38 to 38, not "
                    + precision + " and " + scale);
        }
    }

    @Override
    public Class<?> valueClass() {
        return BigDecimal.class;
    }

    @Override
    public String toString() {
        return "decimal(" + precision + ", " + scale + ")";
    }
}
