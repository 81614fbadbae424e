package dev.h5slab.internal.codec;

/** A chunk is damaged, or cannot be encoded. The message gives the cause; the caller knows the file and the chunk. */
public sealed class CodecException extends RuntimeException permits OutOfRoom {
    private static final long serialVersionUID = 1;

    CodecException(String message) {
        super(message);
    }

    CodecException(String message, Throwable cause) {
        super(message, cause);
    }
}
