package dev.h5slab.reliability;

import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.SymbolLookup;

/** Calls C functions that the bindings leave out. */
final class NativeCalls {
    private NativeCalls() {}

    static Object call(SymbolLookup library, String name, FunctionDescriptor signature, Object... arguments) {
        try {
            return Linker.nativeLinker()
                    .downcallHandle(library.find(name).orElseThrow(), signature)
                    .invokeWithArguments(arguments);
        } catch (Throwable failure) {
            throw new AssertionError(name, failure);
        }
    }

    static SymbolLookup system() {
        return Linker.nativeLinker().defaultLookup();
    }
}
