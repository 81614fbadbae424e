package dev.h5slab.bench.job;

/** The element types of the workloads, little-endian unless named otherwise. */
public enum Element {
    UINT8(1),
    UINT16(2),
    UINT16_BE(2),
    INT32(4),
    FLOAT32(4),
    FLOAT64(8),
    FLOAT64_BE(8),
    /** A packed row: float price, one character of label, long amount. */
    TICK(13),
    TICK_BE(13),
    /** A row as C lays out {float price; char label[2]; long amount;}. */
    STRUCT(16),
    /** A row's price alone. */
    PRICE(4);

    public static final int STRUCT_LABEL = 4;
    public static final int STRUCT_PADDING = 6;
    public static final int STRUCT_AMOUNT = 8;

    private final int size;

    Element(int size) {
        this.size = size;
    }

    public int size() {
        return size;
    }
}
