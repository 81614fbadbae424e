package dev.h5slab.internal.codec;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class LibraryLoadingTest {
    private static final String[] LIBRARIES = {
        "jlibdeflate.LibdeflateCompressor ",
        "luben.zstd.util.Native ",
        "jpountz.lz4.LZ4Factory ",
        "lzf.impl.VanillaChunkEncoder ",
        "bzip2.BZip2CompressorOutputStream "
    };
    private static final String FIRST_USE = "first use follows";

    /** Prepares every filter, and then uses it. */
    static final class Child {
        private Child() {}

        public static void main(String[] arguments) {
            List<Pipeline> pipelines = Samples.filters().stream()
                    .map(f -> Samples.pipeline(4, 4096, f))
                    .toList();
            byte[] raw = Samples.repetitive(new Random(1), 4096);
            System.out.println(FIRST_USE);
            pipelines.forEach(pipeline -> Samples.decode(pipeline, Samples.encode(pipeline, raw), raw.length));
        }
    }

    @Test
    void librariesLoadAtFirstUseWithoutUnsafeOrWarnings(@TempDir Path dir) throws IOException, InterruptedException {
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--enable-native-access=ALL-UNNAMED",
                "-Xlog:class+load",
                "-cp",
                System.getProperty("java.class.path")));
        if (Runtime.version().feature() >= 23) {
            command.add("--sun-misc-unsafe-memory-access=deny");
        }
        command.add(Child.class.getName());
        ProcessBuilder child = new ProcessBuilder(command)
                .redirectOutput(dir.resolve("out").toFile())
                .redirectError(dir.resolve("err").toFile());
        // The launcher reports these on stderr.
        child.environment().keySet().removeAll(List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS"));
        int status = child.start().waitFor();

        assertThat(dir.resolve("err")).content().isEmpty();
        assertThat(status).isZero();
        String[] log = Files.readString(dir.resolve("out")).split(FIRST_USE);
        assertThat(List.of(LIBRARIES)).noneMatch(log[0]::contains).allMatch(log[1]::contains);
        assertThat(log[1].lines()).noneMatch(line -> line.contains(" sun.misc.Unsafe "));
    }
}
