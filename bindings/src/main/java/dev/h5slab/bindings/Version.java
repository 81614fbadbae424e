package dev.h5slab.bindings;

/** A release of libhdf5. */
record Version(int major, int minor, int release) {
    static final String SUPPORTED = "1.10.7 to 2.x";

    void requireSupported() throws UnusableException {
        if (major > 2) {
            throw new UnusableException("version " + this + " is too new for this h5slab");
        }
        if (major < 1 || (major == 1 && (minor < 10 || (minor == 10 && release < 7)))) {
            throw new UnusableException("version " + this + " is too old");
        }
    }

    @Override
    public String toString() {
        return major + "." + minor + "." + release;
    }
}
