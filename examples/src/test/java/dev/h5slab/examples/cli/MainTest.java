package dev.h5slab.examples.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.Hdf5;
import dev.h5slab.Hdf5File;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MainTest {
    @TempDir
    Path dir;

    private static void assertOneLine(Run run, int status, String words) {
        assertThat(run.err()).hasLineCount(1).startsWith("h5slab: ").containsIgnoringCase(words);
        assertThat(run.status()).isEqualTo(status);
    }

    @Test
    void helpListsTheCommandsAndTheirOptions() {
        assertThat(Run.of("--help").out()).contains("ls", "dump", "info", "tour", "Exit status");
        assertThat(Run.of()).isEqualTo(Run.of("--help"));
        assertThat(Run.of("dump", "--help").out()).contains("--max-elements");
        assertThat(Run.of("dump", "--help").status()).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "list, 'list'",
        "ls, h5slab ls --help",
        "dump --max-elements many a.h5, 'many'",
        "dump --max-elements -1 a.h5, negative"
    })
    void wrongArgumentsGetOneLine(String commandLine, String words) {
        assertOneLine(Run.of((Object[]) commandLine.split(" ")), 2, words);
    }

    @Test
    void aFileThatCannotBeOpenedSaysWhy() throws IOException {
        byte[] whole = Files.readAllBytes(Run.fixture("strided-chunked.h5"));
        Path text = Files.writeString(dir.resolve("a.h5"), "plain text");
        Path cut = Files.write(dir.resolve("b.h5"), Arrays.copyOf(whole, whole.length / 2));

        assertOneLine(Run.of("ls", text), 3, "not an HDF5 file");
        assertOneLine(Run.of("ls", cut), 3, "truncated");
        assertOneLine(Run.of("ls", dir.resolve("absent.h5")), 3, "absent.h5");
        assertOneLine(Run.of("ls", dir), 3, "folder");
    }

    @Test
    void aFileThatAnotherProcessWritesSaysThatItIsLocked() throws Exception {
        Path path = dir.resolve("busy.h5");
        try (Hdf5File file = Hdf5File.create(path)) {
            file.flush();
            assertOneLine(Run.forked(dir, "-Xmx64m", "ls", path), 3, "lock");
        }
    }

    @Test
    void aMissingLibraryEndsTheCommandWithOneLine() throws Exception {
        Path library = dir.resolve("no-libhdf5.so");
        Run run = Run.forked(dir, "-Dh5slab.library=" + library, "dump", Run.fixture("price-table.h5"));

        assertOneLine(run, 1, library.toString());
        assertThat(run.out()).isEmpty();
    }

    @Test
    void outputThatCannotBeWrittenIsAFailure() {
        var full = new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                throw new IOException("No space left on device");
            }
        };
        var err = new ByteArrayOutputStream();

        assertThat(Main.run(full, err, "dump", Run.fixture("price-table.h5").toString()))
                .isEqualTo(1);
        assertThat(err.toString()).isEqualToIgnoringNewLines("h5slab: No space left on device");
    }

    @Test
    void infoNamesTheLibraryAndTheFilters() {
        Run run = Run.of("info");

        assertThat(run.lines().getFirst()).startsWith("libhdf5  " + Hdf5.version());
        assertThat(run.lines()).contains("deflate          1  read, write", "zstd         32015  read, write");
        assertThat(run.status()).isZero();
    }
}
