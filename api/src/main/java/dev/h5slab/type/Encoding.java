package dev.h5slab.type;

/** The character set that a string type declares. Text is read and written as UTF-8 under both, as h5py does. */
public enum Encoding {
    /** Declared as US-ASCII. */
    ASCII,
    /** Declared as UTF-8. */
    UTF8
}
