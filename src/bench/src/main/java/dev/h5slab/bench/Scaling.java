package dev.h5slab.bench;

import dev.h5slab.bench.job.Job;
import dev.h5slab.bench.job.Region;
import dev.h5slab.bench.job.Workload;
import dev.h5slab.bench.report.Measure;
import dev.h5slab.bench.report.Report;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Measures how h5slab's time and memory change with threads, callers and size. */
final class Scaling {
    static final List<String> NAMES = List.of("threads", "callers", "growth", "memory", "stream", "operations");

    private final Settings settings;
    private final Workloads workloads;
    private final Timer timer;
    private final Report report;

    Scaling(Settings settings, Workloads workloads, Timer timer, Report report) {
        this.settings = settings;
        this.workloads = workloads;
        this.timer = timer;
        this.report = report;
    }

    void threads() throws IOException {
        for (String name : List.of("gzip-read", "table-read")) {
            Workload workload = workloads.named(name);
            Outcome two = timer.h5slab(workload, 2, 1);
            double one = millis(timer.h5slab(workload, 1, 1).checkedAgainst(two));
            report.add(new Measure("threads", "`" + name + "` on one thread", one, "ms", ""));
            report.add(new Measure("threads", "`" + name + "`, speed on two threads", one / millis(two), "x", ""));
        }
    }

    void callers() throws IOException {
        Workload workload = workloads.named("gzip-read");
        Outcome one = timer.h5slab(workload, 1, 1);
        double gain = 2 * millis(one) / millis(timer.h5slab(workload, 1, 2).checkedAgainst(one));
        String what = "Throughput of two callers of `gzip-read` against one, at parallelism 1";
        report.add(new Measure("callers", what, gain, "x", "close to 2"));
    }

    void growth() throws IOException {
        for (String name : List.of("data-read", "many-read", "many-write")) {
            Workload small = workloads.named(name + "-1x");
            Workload large = workloads.named(name + "-10x");
            double factor = millis(timer.h5slab(large)) / millis(timer.h5slab(small));
            String verb = large.job() instanceof Job.Write ? "write " : "read ";
            String what = "Time to " + verb + large.description() + ", against a tenth as many";
            report.add(new Measure("growth", what, factor, "x", "at most 12"));
        }
    }

    void memory() throws IOException, InterruptedException {
        for (String name : List.of("data-read-1x", "data-read-10x", "table-read", "table-write")) {
            Workload workload = workloads.named(name);
            new Inputs(workloads).provide(workload.job());
            double[] numbers = probe("transfer", workloads.work(), workloads.scale(), name);
            Region memory =
                    workload.job() instanceof Job.Read read ? read.memory() : ((Job.Write) workload.job()).memory();
            String which = " of `%s`, which moves %d MiB".formatted(name, memory.byteSize() >> 20);
            report.add(new Measure("memory", "Peak native memory" + which, numbers[0], "MiB", ""));
            report.add(new Measure("memory", "Heap garbage" + which, numbers[1], "KiB", ""));
        }
    }

    void stream() throws IOException, InterruptedException {
        for (long rows : new long[] {workloads.rows(), 10 * workloads.rows()}) {
            double[] numbers = probe("stream", workloads.output(), rows);
            String which = " %,d rows under `-Xmx64m`".formatted(rows);
            report.add(new Measure("stream", "Appending" + which, numbers[0], "s", ""));
            report.add(new Measure("stream", "Scanning" + which, numbers[1], "s", ""));
            report.add(new Measure("stream", "Peak native memory of both, for" + which, numbers[2], "MiB", ""));
        }
    }

    void operations() throws IOException, InterruptedException {
        timer.clearScratch();
        List<String> command =
                Processes.java(settings.jvmOptions, OperationGrowth.class, workloads.scratch(""), workloads.scale());
        for (String line : Processes.output(command).split("\n", -1)) {
            String[] printed = line.split("\t", -1);
            String what = "%s, %s against a tenth as many (%s ms)".formatted(printed[0], printed[1], printed[3]);
            report.add(new Measure("scaling", what, Double.parseDouble(printed[2]), "x", "about 10"));
        }
    }

    private double[] probe(Object... arguments) throws IOException, InterruptedException {
        timer.clearScratch();
        var options = new ArrayList<>(MemoryProbe.JVM_OPTIONS);
        options.addAll(settings.jvmOptions);
        String printed = Processes.output(Processes.java(options, MemoryProbe.class, arguments));
        return Stream.of(printed.split(" ", -1))
                .mapToDouble(Double::parseDouble)
                .toArray();
    }

    private static double millis(Outcome outcome) {
        if (!outcome.isTimed()) {
            throw new IllegalStateException(outcome.text());
        }
        return outcome.millis();
    }
}
