package dev.h5slab.internal.codec.compress;

/** Data or parameters that a format does not allow. It leaves the codecs as a {@code CodecException}. */
public sealed class FormatException extends RuntimeException permits OutOfRoomException {
    private static final long serialVersionUID = 1;

    public FormatException(String message) {
        super(message);
    }

    public FormatException(String message, Throwable cause) {
        super(message, cause);
    }
}
