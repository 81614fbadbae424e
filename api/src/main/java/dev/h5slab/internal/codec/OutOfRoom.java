package dev.h5slab.internal.codec;

/** The output does not fit. That is damage where the decoded size is known, and a reason to retry where it is not. */
final class OutOfRoom extends CodecException {
    private static final long serialVersionUID = 1;

    OutOfRoom(String format, long room) {
        super("The " + format + " data is damaged, or comes to more than the " + room + " bytes expected");
    }

    static void check(String format, long needed, long room) {
        if (needed > room) {
            throw new OutOfRoom(format, room);
        }
    }
}
