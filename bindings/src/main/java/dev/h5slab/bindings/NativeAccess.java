package dev.h5slab.bindings;

import java.util.ArrayList;
import java.util.List;

/** Tells the user which {@code --enable-native-access} flag this program needs. */
final class NativeAccess {
    /** The modules that call restricted methods: ours, and the codecs that load a JNI library. */
    private static final List<String> MODULES =
            List.of("h5slab", "h5slab.bindings", "jlibdeflate", "com.github.luben.zstd_jni", "org.lz4.java");

    private NativeAccess() {}

    static String advice() {
        List<String> names = new ArrayList<>();
        for (Module module : modules()) {
            names.add(module.getName());
        }
        return "h5slab needs native access. Start java with --enable-native-access="
                + (names.isEmpty() ? "ALL-UNNAMED" : String.join(",", names));
    }

    /**
     * Returns whether a named module lacks access. Ask before the first restricted call, since the JVM grants access
     * once it has warned. Its warning names one module at a time, which is the whole flag only on the class path.
     */
    static boolean isIncomplete() {
        for (Module module : modules()) {
            if (!module.isNativeAccessEnabled()) {
                return true;
            }
        }
        return false;
    }

    private static List<Module> modules() {
        List<Module> modules = new ArrayList<>();
        ModuleLayer layer = NativeAccess.class.getModule().getLayer();
        if (layer != null) {
            for (String name : MODULES) {
                layer.findModule(name).ifPresent(modules::add);
            }
        }
        return modules;
    }
}
