package dev.h5slab.reliability;

import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.Appender;
import dev.h5slab.Dataset;
import dev.h5slab.Group;
import dev.h5slab.Hdf5File;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.storage.Storage;
import dev.h5slab.storage.VirtualSource;
import dev.h5slab.type.Datatype;
import dev.h5slab.view.View;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A reader follows, through a master file, a run that another process is writing into one file after another. */
class LiveRunTest {
    private static final FileOptions SWMR = FileOptions.defaults().withSwmr();
    private static final int FILES = 3;
    private static final int ROWS = 4;

    /** Appends one row for each line of its input, and answers with a line. */
    static final class Writer implements Child.Program {
        @Override
        public void run(Path dir) throws IOException {
            for (int number = 0; number < FILES; number++) {
                try (var file = Hdf5File.create(dir.resolve("part" + number + ".h5"), SWMR)) {
                    Dataset data =
                            Samples.growing(file, "data", Storage.chunked(3).deflate(1));
                    file.startSwmr();
                    Appender<View> appender = data.appender();
                    for (int row = 0; row < ROWS; row++) {
                        appender.append(View.of(Samples.rows(number * ROWS + row, 1)));
                        appender.flush();
                        System.out.println();
                        System.in.read();
                    }
                }
            }
        }
    }

    private static void create(Group group, String name, List<VirtualSource> sources) {
        group.createDataset(
                name, Datatype.INT64, Shape.of(0), Storage.virtual(sources).withMaxShape(Shape.of(Shape.UNLIMITED)));
    }

    @Test
    void refreshFindsNewRowsAndNewFilesByMappingAndByLinkInAnyOrder(@TempDir Path dir) throws Exception {
        try (var master = Hdf5File.create(dir.resolve("master.h5"))) {
            Selection blocks = Selection.of(Slice.blocksFrom(0, ROWS, ROWS));
            create(master, "series", List.of(new VirtualSource("part%b.h5", "data", Selection.all(), blocks)));
            Selection open = Selection.of(Slice.from(0));
            create(master, "first", List.of(new VirtualSource("part0.h5", "data", open, open)));
            for (int number = 0; number < FILES; number++) {
                master.createExternalLink("link" + number, "part" + number + ".h5", "data");
            }
        }
        var random = new Random(1);
        try (var master = Hdf5File.open(dir.resolve("master.h5"), SWMR)) {
            Dataset series = master.dataset("series");
            assertThat(series.shape()).isEqualTo(Shape.of(0));
            Process writer = new Child(Writer.class, dir).start();
            try (var output = writer.inputReader();
                    var input = writer.getOutputStream()) {
                for (int written = 1; written <= FILES * ROWS; written++) {
                    assertThat(output.readLine()).isEmpty();
                    int count = written;
                    int number = (count - 1) / ROWS;
                    var checks = new ArrayList<Runnable>(List.of(
                            () -> follows(series, Arrays.copyOf(Samples.rows(0, count), (number + 1) * ROWS)),
                            () -> follows(master.dataset("first"), Samples.rows(0, Math.min(count, ROWS))),
                            () -> follows(
                                    master.dataset("link" + number),
                                    Samples.rows(number * ROWS, count - number * ROWS))));
                    Collections.shuffle(checks, random);
                    checks.forEach(Runnable::run);
                    input.write('\n');
                    input.flush();
                }
                assertThat(writer.waitFor()).isZero();
            } finally {
                writer.destroyForcibly();
            }
        }
    }

    private static void follows(Dataset dataset, long[] rows) {
        dataset.refresh();
        assertThat(dataset.readLongs()).as(dataset.path()).isEqualTo(rows);
    }
}
