package dev.h5slab.examples;

import static dev.h5slab.type.Datatype.UINT16;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.h5slab.Appender;
import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.Scan;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.storage.Storage;
import dev.h5slab.view.View;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;

/**
 * Records a simulated camera into a new file while a second process watches the frames arrive. The arguments are
 * {@code FILE}, and {@code FILE watch} for the second process, which the first one starts.
 */
public final class DetectorStream {
    private static final int FRAMES = 20;
    private static final int HEIGHT = 480;
    private static final int WIDTH = 600;
    private static final long PITCH = 1280;
    private static final long FRAME_MILLIS = 20;
    private static final FileOptions SWMR = FileOptions.defaults().withSwmr();

    private DetectorStream() {}

    public static void main(String[] args) throws IOException, InterruptedException {
        Path path = Path.of(args.length > 0 ? args[0] : "detector.h5");
        if (args.length > 1) {
            watch(path);
        } else {
            record(path, System.out);
        }
    }

    static void record(Path path, PrintStream out) throws IOException, InterruptedException {
        try (Arena arena = Arena.ofConfined();
                Hdf5File file = Hdf5File.create(path, SWMR)) {
            Storage storage =
                    Storage.chunked(1, HEIGHT / 2, WIDTH).shuffle().deflate(1).unlimited(0);
            Dataset frames = file.createDataset("frames", UINT16, Shape.of(0, HEIGHT, WIDTH), storage);
            file.startSwmr();

            MemorySegment driverBuffer = arena.allocate(HEIGHT * PITCH, Long.BYTES);
            View slot = View.of(driverBuffer, UINT16, Shape.of(HEIGHT, WIDTH)).withByteStrides(PITCH, 2);
            Process watcher = startWatcher(path);
            try (BufferedReader report = watcher.inputReader();
                    Appender<View> appender = frames.appender()) {
                out.println(report.readLine());
                for (int frame = 0; frame < FRAMES; frame++) {
                    Thread.sleep(FRAME_MILLIS);
                    driverBuffer.set(JAVA_SHORT, slot.offsetOf(HEIGHT / 2, WIDTH / 2), (short) (1000 * frame));
                    appender.append(slot);
                    appender.flush();
                }
                report.lines().forEach(out::println);
                if (watcher.waitFor() != 0) {
                    throw new IOException("The watcher failed");
                }
            } finally {
                watcher.destroy();
            }
        }
    }

    private static Process startWatcher(Path path) throws IOException {
        return new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "--enable-native-access=ALL-UNNAMED",
                        "--class-path=" + System.getProperty("java.class.path"),
                        DetectorStream.class.getName(),
                        path.toString(),
                        "watch")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
    }

    private static void watch(Path path) throws InterruptedException {
        try (Hdf5File file = Hdf5File.open(path, SWMR)) {
            Dataset frames = file.dataset("frames");
            System.out.println("watching " + frames.shape());
            long seen = 0;
            while (seen < FRAMES) {
                Thread.sleep(FRAME_MILLIS);
                frames.refresh();
                for (Scan.Batch batch : frames.scan().withRows(Slice.from(seen)).withBatchRows(1)) {
                    long centre = batch.view().getLong(0, HEIGHT / 2, WIDTH / 2);
                    System.out.println("frame " + batch.firstRow() + ": centre " + centre);
                    seen++;
                }
            }
        }
    }
}
