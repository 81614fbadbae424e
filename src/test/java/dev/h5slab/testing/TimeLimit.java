package dev.h5slab.testing;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.PrintStream;
import java.lang.management.ManagementFactory;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Timer;
import java.util.TimerTask;
import org.jspecify.annotations.Nullable;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.TestPlan;

/**
 * Fails the run, with a dump of all threads, when a test takes more than {@code h5slab.test.seconds} seconds.
 *
 * <p>It ends the JVM, where JUnit's own timeout would interrupt one thread. A thread in native code or waiting for a
 * lock ignores that, and one that hangs with libhdf5's lock would hang every later test too.
 */
public final class TimeLimit implements TestExecutionListener {
    private static final long SECONDS = Long.getLong("h5slab.test.seconds", 180);

    private final Timer timer = new Timer("test time limit", true);
    private @Nullable TimerTask alarm;

    @Override
    public void executionStarted(TestIdentifier test) {
        restart(test.getUniqueId());
    }

    @Override
    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
        restart("What follows " + test.getUniqueId());
    }

    @Override
    public synchronized void testPlanExecutionFinished(TestPlan plan) {
        if (alarm != null) {
            alarm.cancel();
        }
    }

    private synchronized void restart(String step) {
        if (alarm != null) {
            alarm.cancel();
        }
        alarm = new TimerTask() {
            @Override
            public void run() {
                fail(step);
            }
        };
        timer.schedule(alarm, SECONDS * 1000);
    }

    private static void fail(String step) {
        // Surefire buffers System.err, and what it holds would be lost with the JVM.
        var out = new PrintStream(new FileOutputStream(FileDescriptor.err), true, StandardCharsets.UTF_8);
        try {
            out.println("FAILED: " + step + " did not end within " + SECONDS + " s. The threads are:");
            out.println(threads());
        } catch (IOException e) {
            e.printStackTrace(out);
        } finally {
            ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
            Runtime.getRuntime().halt(1);
        }
    }

    /** Unlike {@link Thread#getAllStackTraces}, this includes virtual threads. */
    private static String threads() throws IOException {
        Path folder = Files.createTempDirectory("h5slab-threads");
        Path dump = folder.resolve("threads.txt");
        ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class)
                .dumpThreads(dump.toString(), HotSpotDiagnosticMXBean.ThreadDumpFormat.TEXT_PLAIN);
        String text = Files.readString(dump);
        Files.delete(dump);
        Files.delete(folder);
        return text;
    }
}
