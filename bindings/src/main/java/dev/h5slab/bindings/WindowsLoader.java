package dev.h5slab.bindings;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.nio.file.Path;

/** Windows looks for the DLLs that a DLL needs beside java.exe and on PATH, but beside the DLL only when asked. */
@SuppressWarnings("restricted")
final class WindowsLoader {
    private static final int LOAD_WITH_ALTERED_SEARCH_PATH = 8;

    private WindowsLoader() {}

    /** Loads a DLL for good, so that the JVM finds it loaded. A failure is left to the JVM, which gives the reason. */
    static void preload(Path dll) {
        MethodHandle load = Linker.nativeLinker()
                .downcallHandle(
                        SymbolLookup.libraryLookup("kernel32.dll", Arena.global())
                                .find("LoadLibraryExW")
                                .orElseThrow(),
                        FunctionDescriptor.of(ADDRESS, ADDRESS, ADDRESS, JAVA_INT));
        try (var arena = Arena.ofConfined()) {
            MemorySegment name = arena.allocateFrom(dll.toAbsolutePath().toString(), UTF_16LE);
            var _ = (MemorySegment) load.invokeExact(name, MemorySegment.NULL, LOAD_WITH_ALTERED_SEARCH_PATH);
        } catch (Throwable e) {
            throw new AssertionError(e);
        }
    }
}
