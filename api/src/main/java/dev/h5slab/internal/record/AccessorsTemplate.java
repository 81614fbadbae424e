package dev.h5slab.internal.record;

import java.lang.constant.ConstantDescs;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.util.function.Consumer;

/**
 * Never used as itself: its bytes are defined anew, as a hidden class, for each record and layout. In each copy the
 * handles are constants, so the JIT compiles them to plain loads and stores.
 */
final class AccessorsTemplate extends Accessors {
    private static final MethodHandle GET = handle(0);
    private static final MethodHandle SET = handle(1);

    private static MethodHandle handle(int index) {
        try {
            return MethodHandles.classDataAt(
                    MethodHandles.lookup(), ConstantDescs.DEFAULT_NAME, MethodHandle.class, index);
        } catch (IllegalAccessException e) {
            throw new LinkageError(e.getMessage(), e);
        }
    }

    @Override
    public Object get(MemorySegment segment, long offset) throws Throwable {
        return (Object) GET.invokeExact(segment, offset);
    }

    @Override
    public void set(MemorySegment segment, long offset, Object record) throws Throwable {
        SET.invokeExact(segment, offset, record);
    }

    @Override
    public void forEach(MemorySegment segment, long offset, long stride, long count, Consumer<Object> action)
            throws Throwable {
        for (long row = 0; row < count; row++) {
            action.accept((Object) GET.invokeExact(segment, offset + row * stride));
        }
    }
}
