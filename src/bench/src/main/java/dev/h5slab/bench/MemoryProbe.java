package dev.h5slab.bench;

import com.sun.management.ThreadMXBean;
import dev.h5slab.bench.contender.H5slabContender;
import dev.h5slab.bench.contender.H5slabTables;
import dev.h5slab.bench.job.Trial;
import dev.h5slab.bench.job.Workload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.foreign.Arena;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Pattern;

/**
 * Measures h5slab's memory in a JVM whose heap is small, fixed and touched in advance, so that all growth of the
 * process is native. It prints numbers for {@link Scaling}.
 */
final class MemoryProbe {
    static final List<String> JVM_OPTIONS = List.of("-Xms64m", "-Xmx64m", "-XX:+AlwaysPreTouch");

    /** Only Linux has it. */
    private static final Path STATUS = Path.of("/proc/self/status");

    private static final Pattern ANONYMOUS = Pattern.compile("RssAnon:\\s*(\\d+) kB");

    private MemoryProbe() {}

    /** The arguments are "transfer WORK SCALE WORKLOAD" or "stream FILE ROWS". */
    public static void main(String[] arguments) throws InterruptedException {
        if (arguments[0].equals("transfer")) {
            transfer(new Workloads(Path.of(arguments[1]), Double.parseDouble(arguments[2])).named(arguments[3]));
        } else {
            stream(Path.of(arguments[1]), Long.parseLong(arguments[2]));
        }
    }

    /** Prints the native MiB of a first transfer, and the heap KiB that a third one allocates. */
    private static void transfer(Workload workload) throws InterruptedException {
        try (var arena = Arena.ofConfined()) {
            Trial trial = new H5slabContender(Timed.options(workload), arena).prepare(workload.job());
            double peak = peakGrowth(trial.operation());
            trial.operation().run();
            ThreadMXBean threads = ManagementFactory.getPlatformMXBean(ThreadMXBean.class);
            long before = threads.getTotalThreadAllocatedBytes();
            trial.operation().run();
            long garbage = threads.getTotalThreadAllocatedBytes() - before;
            System.out.println(peak + " " + garbage / 1024.0);
        }
    }

    /** Prints the seconds to append and to scan, and the native MiB of both together. */
    private static void stream(Path file, long rows) throws InterruptedException {
        long[] nanos = new long[3];
        double peak = peakGrowth(() -> {
            nanos[0] = System.nanoTime();
            H5slabTables.appendCounting(file, rows);
            nanos[1] = System.nanoTime();
            long sum = H5slabTables.scanAmounts(file);
            nanos[2] = System.nanoTime();
            if (sum != Math.multiplyExact(rows, rows - 1) / 2) {
                throw new IllegalStateException("The amounts of " + rows + " rows add up to " + sum);
            }
        });
        System.out.println((nanos[1] - nanos[0]) / 1e9 + " " + (nanos[2] - nanos[1]) / 1e9 + " " + peak);
    }

    /** Returns how many MiB the process's resident memory grew at most, not counting pages of files. */
    private static double peakGrowth(Runnable operation) throws InterruptedException {
        if (!Files.exists(STATUS)) {
            operation.run();
            return Double.NaN;
        }
        long before = anonymousKib();
        var peak = new AtomicLong(before);
        var done = new AtomicBoolean();
        Thread sampler = Thread.ofPlatform().daemon().start(() -> {
            while (!done.get()) {
                peak.accumulateAndGet(anonymousKib(), Math::max);
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(5));
            }
        });
        operation.run();
        done.set(true);
        sampler.join();
        return (Math.max(peak.get(), anonymousKib()) - before) / 1024.0;
    }

    private static long anonymousKib() {
        try {
            var match = ANONYMOUS.matcher(Files.readString(STATUS)).results().findFirst();
            return Long.parseLong(match.orElseThrow().group(1));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
