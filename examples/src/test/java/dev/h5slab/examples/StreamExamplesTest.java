package dev.h5slab.examples;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class StreamExamplesTest {
    private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
    private final PrintStream out = new PrintStream(printed, true, UTF_8);

    @Test
    void theTickTableSumsOneMinuteAndFindsABrokersSales(@TempDir Path dir) {
        TickTable.run(dir.resolve("ticks.h5"), out);

        // 1500 times 100 + 2 * 100.25 + 100.5 + 2 * 100.75
        assertThat(printed.toString(UTF_8).lines())
                .containsExactly(
                        "6000 of 360000 ticks in the minute from 2024-03-01T09:30:00Z, turnover 903750.00",
                        "120 large sales by broker 7, the first at 2024-03-01T09:00:20.070Z");
    }

    @Test
    void anotherProcessSeesEveryFrameWhileTheFileIsOpen(@TempDir Path dir) throws Exception {
        DetectorStream.record(dir.resolve("detector.h5"), out);

        Stream<String> frames = IntStream.range(0, 20).mapToObj(i -> "frame " + i + ": centre " + 1000 * i);
        assertThat(printed.toString(UTF_8).lines())
                .containsExactlyElementsOf(Stream.concat(Stream.of("watching (0, 480, 600)"), frames)
                        .toList());
    }
}
