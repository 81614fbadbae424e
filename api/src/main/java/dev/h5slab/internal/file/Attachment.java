package dev.h5slab.internal.file;

/** Something that holds data for a file, such as an appender. It is called without the library's lock. */
public interface Attachment {
    /** Hands everything that it holds to libhdf5. */
    void flush();

    /** Flushes and stops. The file is still open. */
    void close();
}
