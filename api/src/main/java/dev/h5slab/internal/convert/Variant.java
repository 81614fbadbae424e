package dev.h5slab.internal.convert;

import java.io.IOException;
import java.io.InputStream;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandles;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/** Counts the work done with one recipe, and gives it a clone of {@link Loop} once that repays compiling. */
final class Variant {
    /** The number of values that a recipe converts before it gets a class. */
    static final long WORTH_A_CLASS = 1 << 17;

    /** A clone that is dropped from here is unloaded once no kernel remembers it. */
    private static final int MOST_VARIANTS = 512;

    private static final Map<Recipe, Variant> ALL = new ConcurrentHashMap<>();

    private final Recipe recipe;
    private volatile @Nullable Access clone;

    /** Threads may lose each other's counts, which only delays the clone. */
    private long work;

    private Variant(Recipe recipe) {
        this.recipe = recipe;
    }

    static Variant of(Recipe recipe) {
        if (ALL.size() >= MOST_VARIANTS) {
            ALL.clear();
        }
        return ALL.computeIfAbsent(recipe, Variant::new);
    }

    /** Takes strides as {@link Recipe#classify} gives them. */
    boolean serves(MemorySegment src, long srcStride, MemorySegment dst, long dstStride) {
        return recipe.srcStride() == srcStride
                && recipe.dstStride() == dstStride
                && recipe.srcKind() == src.getClass()
                && recipe.dstKind() == dst.getClass();
    }

    /** Returns the clone, or {@code general} while there has been too little work. */
    Access loopFor(long moreWork, Access general) {
        Access loop = clone;
        if (loop != null) {
            return loop;
        }
        work += moreWork;
        return work < WORTH_A_CLASS ? general : define(general);
    }

    private synchronized Access define(Access general) {
        Access loop = clone;
        if (loop == null) {
            try (InputStream template = Loop.class.getResourceAsStream("Loop.class")) {
                // A class loader need not hand out its class files.
                loop = template == null ? general : instantiate(template.readAllBytes());
            } catch (IOException | ReflectiveOperationException e) {
                throw new IllegalStateException("Cannot load a copy of " + Loop.class, e);
            }
            clone = loop;
        }
        return loop;
    }

    private Access instantiate(byte[] classFile) throws ReflectiveOperationException {
        Class<?> hidden = MethodHandles.lookup()
                .defineHiddenClassWithClassData(classFile, recipe, true)
                .lookupClass();
        return (Access) hidden.getDeclaredConstructor(Recipe.class).newInstance(recipe);
    }
}
