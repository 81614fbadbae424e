package dev.h5slab.bench.contender;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_DOUBLE;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;

import dev.h5slab.bindings.NativeLibrary;
import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.SymbolLookup;
import java.lang.invoke.MethodHandle;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Calls the libhdf5 that h5slab loads, by name and with none of h5slab's code between. */
@SuppressWarnings("restricted")
final class Downcalls {
    private static final SymbolLookup LIBRARY = NativeLibrary.load().symbols();
    private static final Map<String, MethodHandle> HANDLES = new HashMap<>();

    private Downcalls() {}

    static MethodHandle handle(String name, FunctionDescriptor descriptor) {
        return Linker.nativeLinker().downcallHandle(LIBRARY.find(name).orElseThrow(), descriptor);
    }

    /** Returns the id in a global variable. */
    static long global(String name) {
        return LIBRARY.find(name).orElseThrow().reinterpret(Long.BYTES).get(JAVA_LONG, 0);
    }

    /** Calls a function that returns an id. The arguments are boxed, so this is not for inner loops. */
    static long id(String name, Object... arguments) {
        return call(name, JAVA_LONG, arguments);
    }

    /** Calls a function that returns a status or a truth value. */
    static long status(String name, Object... arguments) {
        return call(name, JAVA_INT, arguments);
    }

    static long checked(String name, long result) {
        if (result < 0) {
            throw new IllegalStateException(name + " failed");
        }
        return result;
    }

    private static long call(String name, MemoryLayout result, Object... arguments) {
        MethodHandle handle = HANDLES.computeIfAbsent(name, _ -> {
            var layouts = Stream.of(arguments).map(Downcalls::layout).toArray(MemoryLayout[]::new);
            return handle(name, FunctionDescriptor.of(result, layouts));
        });
        try (var arena = Arena.ofConfined()) {
            var passed = Stream.of(arguments).map(each -> passed(each, arena)).toList();
            return checked(name, ((Number) handle.invokeWithArguments(passed)).longValue());
        } catch (Throwable e) {
            throw new IllegalStateException(e);
        }
    }

    private static MemoryLayout layout(Object argument) {
        return switch (argument) {
            case Integer _ -> JAVA_INT;
            case Long _ -> JAVA_LONG;
            case Double _ -> JAVA_DOUBLE;
            default -> ADDRESS;
        };
    }

    private static Object passed(Object argument, Arena arena) {
        return switch (argument) {
            case String text -> arena.allocateFrom(text);
            case long[] numbers -> arena.allocateFrom(JAVA_LONG, numbers);
            default -> argument;
        };
    }
}
