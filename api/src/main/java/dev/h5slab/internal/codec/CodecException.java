package dev.h5slab.internal.codec;

import dev.h5slab.internal.codec.compress.FormatException;

/** A chunk is damaged, or cannot be encoded. The message gives the cause; the caller knows the file and the chunk. */
public final class CodecException extends RuntimeException {
    private static final long serialVersionUID = 1;

    CodecException(String message) {
        super(message);
    }

    CodecException(FormatException cause) {
        super(cause.getMessage(), cause);
    }
}
