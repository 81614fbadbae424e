package dev.h5slab.internal.record;

import static java.util.Objects.requireNonNull;

import dev.h5slab.internal.memory.Bodies;
import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Moves records of one class in and out of memory of one layout. */
public abstract class Accessors {
    private static final int LAYOUTS_PER_CLASS = 64;

    /** Kept so that opening a table again finds code that is already compiled. */
    private static final ClassValue<Map<Object, Accessors>> CACHE = new ClassValue<>() {
        @Override
        protected Map<Object, Accessors> computeValue(Class<?> kind) {
            return new ConcurrentHashMap<>();
        }
    };

    private static @Nullable Function<Object, Accessors> unwrapper;

    /** Called as the public class of record types is initialised, which this package must not know. */
    public static void provide(Function<Object, Accessors> given) {
        unwrapper = given;
    }

    /** Returns the accessors of a record type. They follow pointers, which its public methods must not. */
    public static Accessors behind(Object recordType) {
        return requireNonNull(unwrapper).apply(recordType);
    }

    /** Returns the accessors of a binding, which equal values of {@code layout} share. */
    public static Accessors of(Class<?> kind, Object layout, long size, RecordBinding binding) {
        Map<Object, Accessors> known = CACHE.get(kind);
        if (known.size() > LAYOUTS_PER_CLASS) {
            known.clear();
        }
        return known.computeIfAbsent(layout, _ -> define(binding, size));
    }

    private static Accessors define(RecordBinding binding, long size) {
        List<Object> handles = List.of(Handles.boxedGetter(binding), Handles.boxedSetter(binding), size);
        String file = AccessorsTemplate.class.getSimpleName() + ".class";
        try (InputStream template = requireNonNull(Accessors.class.getResourceAsStream(file), file)) {
            return (Accessors) MethodHandles.lookup()
                    .defineHiddenClassWithClassData(template.readAllBytes(), handles, true)
                    .lookupClass()
                    .getDeclaredConstructor()
                    .newInstance();
        } catch (IOException | ReflectiveOperationException e) {
            throw new LinkageError("Cannot define the accessors of " + binding.path(), e);
        }
    }

    public abstract Object get(MemorySegment segment, long offset) throws Throwable;

    public abstract void set(MemorySegment segment, long offset, Object record, @Nullable Bodies bodies)
            throws Throwable;

    public abstract void forEach(MemorySegment segment, long offset, long count, Consumer<Object> action)
            throws Throwable;
}
