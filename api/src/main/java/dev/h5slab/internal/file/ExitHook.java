package dev.h5slab.internal.file;

import dev.h5slab.internal.lib.Library;
import java.util.Collections;
import java.util.List;
import java.util.Set;
import java.util.WeakHashMap;

/** Closes written files when the JVM exits. It stands in for libhdf5's own handler, which ignores our lock. */
final class ExitHook {
    private static final String PROPERTY = "h5slab.closeAtExit";
    private static final boolean ENABLED = Boolean.parseBoolean(System.getProperty(PROPERTY, "true"));
    private static final Thread HOOK = new Thread(null, ExitHook::closeAll, "h5slab-exit", 0, false);

    /**
     * The threads that opened a file for writing before the exit, and so are no hooks. Guarded by the library's lock.
     */
    private static final Set<Thread> WRITERS = Collections.newSetFromMap(new WeakHashMap<>());

    private static boolean installed;
    private static volatile boolean started;

    private ExitHook() {}

    /**
     * Lets this thread open a file for writing, and returns whether that is ours to close. During the exit only another
     * hook may, and it closes its own: the JVM would halt any other thread with the file half written. Needs the lock.
     */
    static boolean admitWriter() {
        if (!ENABLED) {
            return false;
        }
        Thread caller = Thread.currentThread();
        try {
            // Both calls throw once the exit has begun.
            if (installed) {
                Runtime.getRuntime().removeShutdownHook(caller);
            } else {
                Runtime.getRuntime().addShutdownHook(HOOK);
                installed = true;
            }
        } catch (IllegalStateException exiting) {
            if (caller.isVirtual() || WRITERS.contains(caller)) {
                throw new IllegalStateException("No file can be opened for writing" + remedy(), exiting);
            }
            return false;
        }
        WRITERS.add(caller);
        return true;
    }

    /** What to add to the news that a file is closed. */
    static String explanation() {
        return started ? remedy() : "";
    }

    private static String remedy() {
        return "; the JVM is exiting. A program that writes until its own shutdown hook ends needs -D" + PROPERTY
                + "=false";
    }

    private static void closeAll() {
        started = true;
        List<OpenFile> files;
        try (var _ = Library.lock()) {
            // A reader that shares a writer's file keeps it open, so it has to go too.
            files = FileCache.held().stream()
                    .flatMap(shared -> shared.handles().stream())
                    .filter(file -> file.closesAtExit
                            || (file.isUsers()
                                    && !file.isWritable()
                                    && file.shared().isWriting()))
                    .toList();
        }
        for (OpenFile file : files) {
            try {
                file.close();
            } catch (RuntimeException lost) {
                // There is no caller left to throw to.
                System.getLogger("dev.h5slab").log(System.Logger.Level.ERROR, lost.getMessage());
            }
        }
    }
}
