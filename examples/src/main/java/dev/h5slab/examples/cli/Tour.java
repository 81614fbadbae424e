package dev.h5slab.examples.cli;

import static dev.h5slab.space.Slice.all;
import static dev.h5slab.space.Slice.range;
import static dev.h5slab.type.Datatype.FLOAT64;
import static dev.h5slab.type.Datatype.UINT16;
import static dev.h5slab.type.Datatype.UINT8;
import static dev.h5slab.type.Datatype.ascii;
import static dev.h5slab.type.FixedStringType.Padding.NULL_TERMINATED;
import static java.lang.foreign.MemoryLayout.paddingLayout;
import static java.lang.foreign.MemoryLayout.sequenceLayout;
import static java.lang.foreign.MemoryLayout.structLayout;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_LONG;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.h5slab.Dataset;
import dev.h5slab.Hdf5;
import dev.h5slab.Hdf5File;
import dev.h5slab.Tree;
import dev.h5slab.image.StoredImage;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Storage;
import dev.h5slab.type.CompoundType;
import dev.h5slab.type.Datatype;
import dev.h5slab.view.View;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.StructLayout;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.stream.IntStream;

/** Writes memory of several layouts to a file, reads it back, and checks every value. */
final class Tour {
    private static final int HEIGHT = 123;
    private static final int WIDTH = 1000;
    private static final int PITCH = 1280;
    private static final byte PADDING = (byte) 0xFF;
    private static final int PLANES = 16;
    private static final int SIDE = 512;
    private static final int TRADES = 100;

    /** C's {@code struct { float price; char label[2]; int64_t amount; }}. */
    private static final StructLayout TRADE = structLayout(
            JAVA_FLOAT.withName("price"),
            sequenceLayout(2, JAVA_BYTE).withName("label"),
            paddingLayout(2),
            JAVA_LONG.withName("amount"));

    /** The file's rows have no gaps, and a label of one byte. */
    private static final CompoundType STORED_TRADE = Datatype.compound()
            .add("price", Datatype.FLOAT32)
            .add("label", ascii(1).withPadding(NULL_TERMINATED))
            .add("amount", Datatype.INT64);

    private final Output out;
    private final Arena arena;

    private Tour(Output out, Arena arena) {
        this.out = out;
        this.arena = arena;
    }

    static void run(Path folder, Output out) throws IOException {
        Path path = folder.resolve("tour.h5");
        try (Arena arena = Arena.ofConfined()) {
            var tour = new Tour(out, arena);
            out.line("Writing " + path + " with libhdf5 " + Hdf5.version());
            try (Hdf5File file = Hdf5File.overwrite(path)) {
                tour.writeFrame(file);
                tour.writeStack(file);
                tour.writeTrades(file);
                tour.writeTree(file);
            }
            out.line("");
            out.line("Reading it back");
            try (Hdf5File file = Hdf5File.open(path)) {
                tour.readFrame(file);
                tour.readStack(file);
                tour.readTrades(file);
                tour.search(file);
                tour.drawFrame(file, folder.resolve("frame.png"));
            }
        }
        out.line("");
        out.line("Every value was verified.");
    }

    private View pitchedFrame() {
        MemorySegment pixels = arena.allocate(HEIGHT * PITCH).fill(PADDING);
        return View.of(pixels, UINT8, Shape.of(HEIGHT, WIDTH)).withByteStrides(PITCH, 1);
    }

    private static long pixel(long y, long x) {
        return (x + 3 * y) % 251;
    }

    private void writeFrame(Hdf5File file) throws IOException {
        View frame = pitchedFrame();
        for (long y = 0; y < HEIGHT; y++) {
            for (long x = 0; x < WIDTH; x++) {
                frame.segment().set(JAVA_BYTE, y * PITCH + x, (byte) pixel(y, x));
            }
        }
        write(file.createDataset("frame", UINT8, frame.shape()), frame, "from rows " + PITCH + " bytes apart");

        View roi = frame.slice(range(20, 60), range(100, 300));
        write(file.createDataset("roi", UINT8, roi.shape()), roi, "from a region of the same buffer");
    }

    private void readFrame(Hdf5File file) throws IOException {
        View frame = pitchedFrame();
        read(file.dataset("frame"), Selection.all(), frame, "into rows " + PITCH + " bytes apart, padding untouched");
        for (long y = 0; y < HEIGHT; y++) {
            for (long x = 0; x < PITCH; x++) {
                byte expected = x < WIDTH ? (byte) pixel(y, x) : PADDING;
                verify(frame.segment().get(JAVA_BYTE, y * PITCH + x) == expected, "/frame");
            }
        }

        int[] upsideDown = new int[40 * 200];
        View flipped = View.of(upsideDown).reshape(Shape.of(40, 200)).flip(0);
        read(file.dataset("roi"), Selection.all(), flipped, "bottom-up into an int[]");
        for (int i = 0; i < upsideDown.length; i++) {
            verify(upsideDown[i] == pixel(59 - i / 200, 100 + i % 200), "/roi");
        }
    }

    private void drawFrame(Hdf5File file, Path png) throws IOException {
        PngCommand.write(StoredImage.open(file.dataset("frame")).read(arena), png);
        step("/frame", "as a picture, in " + png);
    }

    private static int voxel(int index) {
        return index / (SIDE * SIDE) + index / SIDE % SIDE + index % SIDE;
    }

    private void writeStack(Hdf5File file) throws IOException {
        View stack = View.allocate(UINT16, Shape.of(PLANES, SIDE, SIDE), arena);
        for (int i = 0; i < PLANES * SIDE * SIDE; i++) {
            stack.segment().setAtIndex(JAVA_SHORT, i, (short) voxel(i));
        }
        Storage storage = Storage.chunked().shuffle().deflate(4);
        write(file.createDataset("stack", UINT16, stack.shape(), storage), stack, "with shuffle and deflate");
    }

    private void readStack(Hdf5File file) throws IOException {
        Dataset dataset = file.dataset("stack");
        View stack = View.allocate(UINT16, dataset.shape(), arena);
        read(dataset, Selection.all(), stack, "whole");
        for (int i = 0; i < PLANES * SIDE * SIDE; i++) {
            verify(stack.segment().getAtIndex(JAVA_SHORT, i) == voxel(i), "/stack");
        }

        View preview = View.allocate(Datatype.FLOAT32, Shape.of(PLANES, SIDE / 8, SIDE / 8), arena);
        read(
                dataset,
                Selection.of(all(), all().step(8), all().step(8)),
                preview,
                "every 8th row and column, as floats");
        for (int z = 0; z < PLANES; z++) {
            for (int y = 0; y < SIDE / 8; y++) {
                for (int x = 0; x < SIDE / 8; x++) {
                    verify(preview.getDouble(z, y, x) == z + 8 * y + 8 * x, "/stack");
                }
            }
        }
    }

    private MemorySegment trades() {
        MemorySegment rows = arena.allocate(TRADE, TRADES);
        View view = tradeView(rows);
        for (int i = 0; i < TRADES; i++) {
            rows.set(JAVA_FLOAT, view.field("price").offsetOf(i), i / 4f);
            rows.set(JAVA_BYTE, view.field("label").offsetOf(i), (byte) ('A' + i % 26));
            rows.set(JAVA_LONG, view.field("amount").offsetOf(i), 10_000_000_000L + i);
        }
        return rows;
    }

    private static View tradeView(MemorySegment rows) {
        return View.of(rows, sequenceLayout(TRADES, TRADE));
    }

    private void writeTrades(Hdf5File file) throws IOException {
        Dataset table = file.createDataset("T/CON", STORED_TRADE, Shape.of(TRADES));
        write(table, tradeView(trades()), "from padded structs of 16 bytes, into packed rows of 13");
    }

    private void readTrades(Hdf5File file) throws IOException {
        MemorySegment rows = arena.allocate(TRADE, TRADES);
        read(file.dataset("T/CON"), Selection.all(), tradeView(rows), "into padded structs");
        verify(rows.mismatch(trades()) < 0, "/T/CON");
    }

    private static int[] ramp() {
        return IntStream.rangeClosed(1, 200).toArray();
    }

    private static double[] grid() {
        return IntStream.range(0, 100 * 200).mapToDouble(i -> i / 8.0).toArray();
    }

    private void writeTree(Hdf5File file) throws IOException {
        Tree.group(
                        "myTopNode",
                        Tree.dataset("dsNo1", ramp()),
                        Tree.group(
                                "myGroup",
                                Tree.dataset("dsYes", View.of(grid()).reshape(Shape.of(100, 200)))
                                        .attribute("att1", 1)
                                        .attribute("att2", 2),
                                Tree.dataset("dsNo2", FLOAT64, Shape.of(0))
                                        .attribute("wrong1", -100)
                                        .attribute("wrong2", -200)))
                .writeTo(file);
        step("/myTopNode", "two groups, three datasets and their attributes, from one expression");
    }

    private void search(Hdf5File file) throws IOException {
        List<Dataset> found = file.walk(Dataset.class)
                .filter(dataset -> dataset.attributes().names().stream().anyMatch(name -> name.contains("att")))
                .toList();
        List<double[]> contents = found.stream().map(Dataset::readDoubles).toList();
        step("search", "datasets with an attribute whose name contains \"att\"");
        for (int i = 0; i < found.size(); i++) {
            step("", "found " + found.get(i).path() + ", and collected its " + contents.get(i).length + " values");
        }
        verify(contents.size() == 1 && Arrays.equals(contents.getFirst(), grid()), "/myTopNode/myGroup/dsYes");
        verify(Arrays.equals(file.dataset("myTopNode/dsNo1").readInts(), ramp()), "/myTopNode/dsNo1");
        Dataset empty = file.dataset("myTopNode/myGroup/dsNo2");
        verify(
                empty.readDoubles().length == 0
                        && empty.attributes().get("wrong2").readLong() == -200,
                empty.path());
    }

    private void write(Dataset dataset, View source, String how) throws IOException {
        step(dataset.path(), dataset.shape() + " " + how);
        step("", "route " + dataset.planWrite(Selection.all(), source));
        dataset.write(source);
    }

    private void read(Dataset dataset, Selection selection, View target, String how) throws IOException {
        step(dataset.path(), target.shape() + " " + how);
        step("", "route " + dataset.plan(selection, target));
        dataset.read(selection, target);
    }

    private void step(String subject, String text) throws IOException {
        out.line(String.format(Locale.ROOT, "  %-11s %s", subject, text));
    }

    private static void verify(boolean right, String path) {
        if (!right) {
            throw new IllegalStateException(path + " did not read back as it was written");
        }
    }
}
