// lz4-java, under the name that it has as an automatic module, and as open as one.
@SuppressWarnings("module") // The name ends a part in a digit.
open module org.lz4.java {
    requires jdk.unsupported;

    exports net.jpountz.lz4;
    exports net.jpountz.util;
    exports net.jpountz.xxhash;
}
