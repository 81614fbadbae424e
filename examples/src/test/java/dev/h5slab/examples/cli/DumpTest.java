package dev.h5slab.examples.cli;

import static dev.h5slab.space.Slice.at;
import static dev.h5slab.type.Datatype.INT32;
import static dev.h5slab.type.Datatype.INT64;
import static org.assertj.core.api.Assertions.assertThat;

import dev.h5slab.Dataset;
import dev.h5slab.Group;
import dev.h5slab.Hdf5File;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.ExternalFile;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.storage.RawChunk;
import dev.h5slab.storage.Storage;
import dev.h5slab.type.OpaqueType;
import dev.h5slab.view.View;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.foreign.MemorySegment;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class DumpTest {
    @TempDir
    Path dir;

    private Path write(Consumer<Hdf5File> writer) {
        Path path = dir.resolve("test.h5");
        try (Hdf5File file = Hdf5File.create(path)) {
            writer.accept(file);
        }
        return path;
    }

    /** Returns the lines less their "file", with single quotes for double ones. */
    private static List<String> brief(Run run) {
        return run.lines().stream()
                .map(line -> line.replaceFirst("\"file\":\"[^\"]*\",", "").replace('"', '\''))
                .toList();
    }

    private static String dumped(String fixture) {
        Run run = Run.of("dump", Run.fixture(fixture));
        assertThat(run.status()).isZero();
        return String.join("\n", brief(run));
    }

    @Test
    void everyLinkIsListedInByteOrderAndNoGroupIsEnteredTwice() {
        Path path = write(file -> {
            file.write("g/data", new int[][] {{1, 2}}).attributes().set("units", "m");
            file.createHardLink("g/up", file);
            file.createSoftLink("😀", "nowhere");
            file.createExternalLink("Ａ", "other.h5", "/x");
            file.createNamedType("Z", INT32);
        });
        Run run = Run.of("dump", path);

        assertThat(brief(run))
                .containsExactly(
                        "{'path':'/','kind':'group','attributes':{}}",
                        "{'path':'/Z','kind':'datatype','type':'int32','attributes':{}}",
                        "{'path':'/g','kind':'group','attributes':{}}",
                        "{'path':'/g/data','kind':'dataset','shape':[1,2],'type':'int32','values':[1,2],"
                                + "'attributes':{'units':{'shape':[],'type':'string','values':['m']}}}",
                        "{'path':'/g/up','kind':'group','attributes':{}}",
                        "{'path':'/Ａ','kind':'externallink','target':'/x','targetFile':'other.h5'}",
                        "{'path':'/\\ud83d\\ude00','kind':'softlink','target':'nowhere'}");
        assertThat(run.status()).isZero();
    }

    @Test
    void showsWhatH5pyWrote() {
        assertThat(dumped("integer-extremes.h5"))
                .contains("[0,9223372036854775807,9223372036854775808,18446744073709551615]", "[-128,-1,0,127]");
        assertThat(dumped("enums-and-bool.h5")).contains("[true,false,true]", "['SATURATED','IDLE','BUSY']", ",7]");
        assertThat(dumped("null-dataspace.h5")).contains("'shape':null", "'shape':[]", "'shape':[0]", "'values':[]");
        assertThat(dumped("price-table.h5")).contains("{'price':0.25,'label':'B','amount':10000000001}");
        assertThat(dumped("vlen-in-compound.h5")).contains("'α'", "[7,8,9]");
        assertThat(dumped("dimension-scales.h5")).contains("[['/time'],['/lat']]");
        assertThat(dumped("virtual-missing-source.h5")).contains("[1,2,3,4,-1,-1,-1,-1],'missingSources':[{'file':");
    }

    @Test
    void valuesThatJsonLacksHaveAForm() {
        Path path = write(file -> {
            Dataset odd = file.write("odd", new float[] {0.1f, Float.NaN, Float.NEGATIVE_INFINITY});
            file.attributes().set("bytes", new OpaqueType(2, ""), Shape.SCALAR, List.of(new byte[] {10, -1}));
            file.attributes().set("region", odd.reference(Selection.of(Slice.range(1, 3))));
            file.attributes().set("text", "\u001b[2J\u007f\u009b\u202e");
        });

        assertThat(String.join("\n", brief(Run.of("dump", path))))
                .contains(
                        "[0.1,'NaN','-Infinity']",
                        "['0aff']",
                        "[{'path':'/odd','elements':2}]",
                        "['\\u001B[2J\\u007F\\u009b\\u202e']");
    }

    @Test
    void aReferenceToAnObjectWithoutALinkHasNoPath() {
        Path path = write(file -> {
            Group unnamed = file.createGroup("unnamed");
            unnamed.createHardLink("self", unnamed);
            file.attributes().set("to", List.of(unnamed.reference(), file.reference()));
            file.delete("unnamed");
        });

        assertThat(brief(Run.of("dump", path))).singleElement().asString().contains("'values':[null,'/']");
    }

    @Test
    void aRegionThatItsDatasetShrankAwayFromHidesNoOtherReference() {
        Path path = write(file -> {
            Dataset data = file.write("data", new int[4], Storage.chunked());
            file.attributes()
                    .set("to", List.of(data.reference(Selection.of(at(3))), data.reference(Selection.of(at(0)))));
            data.resize(Shape.of(2));
        });

        assertThat(brief(Run.of("dump", path)).getFirst())
                .contains("[{'dangling':", "},{'path':'/data','elements':1}]");
    }

    @Test
    void valuesAboveTheLimitAreLeftOut() {
        Path path = write(file -> {
            file.write("a", new int[2]);
            file.write("b", new int[3]);
        });

        assertThat(brief(Run.of("dump", "--max-elements", 2, path)))
                .endsWith(
                        "{'path':'/a','kind':'dataset','shape':[2],'type':'int32','values':[0,0],'attributes':{}}",
                        "{'path':'/b','kind':'dataset','shape':[3],'type':'int32','attributes':{}}");
    }

    @Test
    void aDamagedDatasetHidesNeitherItsAttributesNorItsNeighbours() {
        Path path = write(file -> {
            var junk = new RawChunk(MemorySegment.ofArray(new byte[] {1, 2, 3}), 0);
            Storage storage = Storage.chunked(1 << 20).deflate(1);
            Dataset early = file.createDataset("early", INT32, Shape.of(1 << 20), storage);
            early.writeChunk(new long[] {0}, junk);
            early.attributes().set("n", 1);
            file.createDataset("late", INT32, Shape.of(2 << 20), storage).writeChunk(new long[] {1 << 20}, junk);
            file.write("well", 7);
        });
        Run run = Run.of("dump", path);
        List<String> lines = brief(run);

        assertThat(lines.get(1)).contains("'type':'int32','attributes':{'n':", "'error':");
        assertThat(lines.get(2)).contains("0,0],'attributes':{},'error':");
        assertThat(lines.get(3)).contains("'values':[7]");
        assertThat(run.status()).isEqualTo(3);
    }

    @Test
    void aFileThatDoesNotOpenIsOneLineAmongTheOthers() throws IOException {
        Path text = Files.writeString(dir.resolve("text.h5"), "plain text");
        Run run = Run.of("dump", text, write(_ -> {}));

        assertThat(brief(run)).hasSize(2).endsWith("{'path':'/','kind':'group','attributes':{}}");
        assertThat(run.lines().getFirst()).contains("text.h5\",\"error\":");
        assertThat(run.status()).isEqualTo(3);
    }

    @Test
    void dataOutsideTheFolderIsReadOnlyWhenAllowed(@TempDir Path elsewhere) throws IOException {
        Path raw = Files.write(elsewhere.resolve("raw.bin"), new byte[] {5, 5, 5, 5});
        Storage storage = Storage.external(List.of(new ExternalFile(raw.toString(), 0, 4)));
        Path path = dir.resolve("near.h5");
        FileOptions options = FileOptions.defaults().withAllowedFolder(elsewhere);
        Hdf5File.replace(path, options, file -> file.createDataset("far", INT32, Shape.of(1), storage));

        assertThat(Run.of("dump", path).out()).contains("--allow-folder").doesNotContain("84215045");
        assertThat(Run.of("dump", "--allow-folder", elsewhere, path).out()).contains("[84215045]");
    }

    @Test
    void aDatasetLargerThanTheHeapIsStreamed() throws Exception {
        Path path = write(file -> file.createDataset("big", INT64, Shape.of(3, 3_000_000), Storage.chunked())
                .write(Selection.of(at(2), at(2_999_999)), View.of(new long[] {9})));
        Run run = Run.forked(dir, "-Xmx64m", "dump", path);

        assertThat(run.err()).isEmpty();
        assertThat(run.out().endsWith(",0,9],\"attributes\":{}}\n")).isTrue();
        assertThat(run.out().length() - run.out().indexOf("\"values\":[")).isEqualTo(2 * 9_000_000 + 28);
    }

    @Test
    void depthIsNotLimitedByTheStack() throws Exception {
        Path path = write(file -> {
            Group group = file;
            for (int i = 0; i < 10_000; i++) {
                group = group.createGroup("g");
            }
        });
        long[] lines = {0};
        var counter = new OutputStream() {
            @Override
            public void write(int value) {
                lines[0] += value == '\n' ? 1 : 0;
            }
        };
        var dump = new FutureTask<>(() -> Main.run(counter, System.err, "dump", path.toString()));
        Thread.ofPlatform().stackSize(512 << 10).start(dump);

        assertThat(dump.get()).isZero();
        assertThat(lines[0]).isEqualTo(10_001);
    }
}
