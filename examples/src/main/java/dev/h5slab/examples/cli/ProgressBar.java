package dev.h5slab.examples.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.Locale;
import java.util.function.BooleanSupplier;
import java.util.function.LongSupplier;

/** One line that shows how far long work is. It appears only on a terminal, and is erased before any other output. */
final class ProgressBar {
    private static final long BEFORE_FIRST = Duration.ofMillis(700).toNanos();
    private static final long BETWEEN = Duration.ofMillis(100).toNanos();
    private static final int WIDTH = 30;
    private static final int LONGEST_LABEL = 40;

    private final OutputStream out;
    private final BooleanSupplier terminal;
    private final LongSupplier clock;
    private long due;
    private int shown;

    ProgressBar(OutputStream out, BooleanSupplier terminal, LongSupplier clock) {
        this.out = out;
        this.terminal = terminal;
        this.clock = clock;
        due = clock.getAsLong() + BEFORE_FIRST;
    }

    void update(String label, long done, long total) {
        update(label, total == 0 ? 1 : (double) done / (double) total);
    }

    /** Takes how much is done, from 0 to 1. */
    void update(String label, double share) {
        long now = clock.getAsLong();
        if (now - due < 0 || !terminal.getAsBoolean()) {
            return;
        }
        due = now + BETWEEN;
        int filled = Math.clamp((int) (share * WIDTH), 0, WIDTH);
        String safe = Output.escape(label);
        String line = String.format(
                Locale.ROOT,
                "[%s%s] %3d%% %s",
                "#".repeat(filled),
                " ".repeat(WIDTH - filled),
                (int) (share * 100),
                safe.substring(Math.max(0, safe.length() - LONGEST_LABEL)));
        write("\r" + line + " ".repeat(Math.max(0, shown - line.length())));
        shown = Math.max(shown, line.length());
    }

    void erase() {
        if (shown > 0) {
            write("\r" + " ".repeat(shown) + "\r");
            shown = 0;
        }
    }

    private void write(String text) {
        try {
            out.write(text.getBytes(UTF_8));
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }
}
