package dev.h5slab.bindings;

import dev.h5slab.bindings.c.LibHdf5;
import java.net.URL;
import java.net.URLClassLoader;

/** Loads libhdf5 and calls a stub. After a failure it tries again, and prints both messages. */
public final class LoadAndReport {
    private LoadAndReport() {}

    public static void main(String[] arguments) throws Exception {
        try {
            NativeLibrary library = NativeLibrary.load();
            long size = LibHdf5.H5Tget_size(LibHdf5.H5T_IEEE_F64LE_g());
            String other = library.isFromNativesArtifact() ? ", natives" : ", installed";
            System.out.println(library + (library.isBundled() ? ", bundled" : other) + ", double " + size);
        } catch (LibraryLoadException first) {
            System.out.println(first.getMessage());
            System.clearProperty("h5slab.library");
            try {
                System.out.println(NativeLibrary.load());
            } catch (LibraryLoadException second) {
                System.out.println(second.getMessage());
            }
        }
        if (arguments.length > 0) {
            againInAnotherClassLoader();
        }
    }

    private static void againInAnotherClassLoader() throws Exception {
        URL[] classes = {location(LoadAndReport.class), location(NativeLibrary.class)};
        try (var loader = new URLClassLoader(classes, ClassLoader.getPlatformClassLoader())) {
            loader.loadClass(LoadAndReport.class.getName())
                    .getMethod("main", String[].class)
                    .invoke(null, (Object) new String[0]);
        }
    }

    static URL location(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation();
    }
}
