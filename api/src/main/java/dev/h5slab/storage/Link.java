package dev.h5slab.storage;

/** A name in a group, and what it points at. Listing a link never follows it. */
public sealed interface Link {
    /** Returns the link's name within its group. */
    String name();

    /**
     * A link that holds an object of the same file alive.
     *
     * @param name the name within its group
     */
    record Hard(String name) implements Link {}

    /**
     * A path in the same file, which may lead nowhere.
     *
     * @param name the name within its group
     * @param path the path, absolute or relative to the group
     */
    record Soft(String name, String path) implements Link {}

    /**
     * A path in another file, which may lead nowhere.
     *
     * @param name the name within its group
     * @param file the other file, absolute or relative to this file's folder
     * @param path the path within it
     */
    record External(String name, String file, String path) implements Link {}

    /**
     * A link of a class that some program defined for itself. It cannot be followed.
     *
     * @param name the name within its group
     * @param linkClass the number of its class
     */
    record Other(String name, int linkClass) implements Link {}
}
