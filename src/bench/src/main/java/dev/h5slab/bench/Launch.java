package dev.h5slab.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.h5slab.bench.contender.FirstValue;
import dev.h5slab.bench.job.Peer;
import dev.h5slab.bench.job.Workloads;
import dev.h5slab.bench.report.Line;
import dev.h5slab.bench.report.Measure;
import dev.h5slab.bench.report.Report;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** Times whole processes, from their launch to the line with the first value of a dataset. */
final class Launch {
    static final String NAME = "launch";

    private final Settings settings;
    private final Workloads workloads;
    private final H5py h5py;
    private final Report report;

    Launch(Settings settings, Workloads workloads, H5py h5py, Report report) {
        this.settings = settings;
        this.workloads = workloads;
        this.h5py = h5py;
        this.report = report;
    }

    void run() throws IOException, InterruptedException {
        new Inputs(workloads).dataset(workloads.raw());
        Path file = workloads.raw().file();
        Outcome h5slab = time(Processes.java(settings.jvmOptions, FirstValue.class, Timed.H5SLAB, file));
        report.add(new Measure(NAME, "Launch to first value, h5slab", h5slab.millis(), "ms", ""));
        Outcome empty = time(Processes.java(List.of(), FirstValue.class, "jvm", file));
        report.add(new Measure(NAME, "Launch of a JVM that reads nothing", empty.millis(), "ms", ""));
        for (Peer peer : settings.alone ? List.<Peer>of() : List.of(Peer.JNI, Peer.JHDF, Peer.H5PY)) {
            Outcome outcome;
            if (peer == Peer.H5PY) {
                outcome = h5py.isAbsent() ? Outcome.without(H5py.ABSENT) : time(h5py.firstValue(file));
            } else {
                outcome = time(Processes.java(List.of(), FirstValue.class, peer.label(), file));
            }
            outcome = outcome.checkedAgainst(h5slab);
            String note = outcome.isTimed() ? "" : outcome.text();
            report.add(new Line(NAME, peer.label(), outcome.millis(), h5slab.millis(), note));
        }
    }

    private Outcome time(List<String> command) throws IOException, InterruptedException {
        double[] millis = new double[settings.seconds > 0 ? 5 : 1];
        String value = "";
        for (int i = 0; i < millis.length; i++) {
            long start = System.nanoTime();
            Process process = Processes.start(command);
            value = String.valueOf(process.inputReader(UTF_8).readLine());
            millis[i] = (System.nanoTime() - start) / 1e6;
            Processes.finish(process, command);
            if (value.startsWith("absent")) {
                return Outcome.without(value);
            }
        }
        Arrays.sort(millis);
        return new Outcome(millis[millis.length / 2], value, 0);
    }
}
