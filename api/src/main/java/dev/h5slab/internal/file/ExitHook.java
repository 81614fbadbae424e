package dev.h5slab.internal.file;

import dev.h5slab.internal.lib.H5F;
import dev.h5slab.internal.lib.Library;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;

/** Closes written files when the JVM exits. It stands in for libhdf5's own handler, which ignores our lock. */
final class ExitHook {
    private static final AtomicBoolean INSTALLED = new AtomicBoolean();

    private ExitHook() {}

    static void install() {
        if (!INSTALLED.getAndSet(true)) {
            try {
                Runtime.getRuntime().addShutdownHook(new Thread(ExitHook::closeAll, "h5slab-exit"));
            } catch (IllegalStateException exiting) {
                // The caller is itself a shutdown hook, and closes what it opens.
                INSTALLED.set(false);
            }
        }
    }

    private static void closeAll() {
        List<OpenFile> files;
        try (var _ = Library.lock()) {
            // A reader that shares a writer's file keeps it open, so it has to go too.
            files = SharedFile.allHandles().stream()
                    .filter(file -> file.mapping() == null && H5F.isOpenForWriting(file.id()))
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
