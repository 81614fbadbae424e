import static dev.h5slab.type.Datatype.INT32;

import dev.h5slab.Appender;
import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.FileOptions;
import dev.h5slab.storage.RawChunk;
import dev.h5slab.storage.Storage;
import dev.h5slab.table.Table;
import dev.h5slab.type.Length;
import dev.h5slab.type.Text;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.ValueLayout;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Scanner;

/** The Java side of check.py. Each line of input is a number of rows, and is answered with a line of output. */
public final class Peer {
    private static final FileOptions SWMR = FileOptions.defaults().withSwmr();
    private static final int SIDE = 64;
    private static final int ROWS_PER_FRAME = 1000;

    record Row(long id, double half, @Text(3) String tag) {
        static Row at(long index) {
            return new Row(index + 1, index / 2.0, "t" + index % 100);
        }
    }

    enum Side {
        BUY,
        SELL
    }

    record Point(float x, float y) {}

    record Rich(
            int id,
            boolean ok,
            Side side,
            @Text(4) String name,
            @Length(2) short[] pair,
            Point point) {}

    private Peer() {}

    public static void main(String[] args) {
        Path path = Path.of(args[1]);
        switch (args[0]) {
            case "write" -> write(path, new Scanner(System.in));
            case "follow" -> follow(path, new Scanner(System.in));
            case "change" -> change(path);
            default -> table(path);
        }
    }

    private static void write(Path path, Scanner input) {
        try (Hdf5File file = Hdf5File.create(path, SWMR)) {
            Table<Row> plain = Table.create(file, "plain", Row.class, Storage.chunked(4096));
            Table<Row> packed = Table.create(
                    file, "packed", Row.class, Storage.chunked(4096).shuffle().deflate(1));
            Dataset frames = file.createDataset(
                    "frames",
                    INT32,
                    Shape.of(0, SIDE, SIDE),
                    Storage.chunked(2, SIDE / 2, SIDE).deflate(1).unlimited(0));
            Dataset raw = file.createDataset(
                    "raw",
                    INT32,
                    Shape.of(0, SIDE, SIDE),
                    Storage.chunked(1, SIDE, SIDE).unlimited(0));
            Appender<Row> toPlain = plain.appender();
            Appender<Row> toPacked = packed.appender();
            Appender<View> toFrames = frames.appender();
            file.startSwmr();
            System.out.println(0);
            int[] pixels = new int[SIDE * SIDE];
            long rows = 0;
            while (input.hasNextLong()) {
                for (long wanted = input.nextLong(); rows < wanted; ) {
                    toPlain.append(Row.at(rows));
                    toPacked.append(Row.at(rows));
                    if (++rows % ROWS_PER_FRAME == 0) {
                        Arrays.fill(pixels, (int) (rows / ROWS_PER_FRAME));
                        toFrames.append(View.of(pixels).reshape(Shape.of(SIDE, SIDE)));
                        raw.appendChunk(new RawChunk(MemorySegment.ofArray(pixels), 0));
                        // This flushes the whole file while the tables' bands are being committed.
                        toFrames.flush();
                    }
                }
                file.flush();
                System.out.println(rows);
            }
        }
    }

    private static void follow(Path path, Scanner input) {
        try (Hdf5File file = Hdf5File.open(path, SWMR)) {
            Table<Row> table = Table.open(file.dataset("packed"), Row.class);
            long[] seen = {0};
            System.out.println(table.size());
            while (input.hasNextLong()) {
                input.nextLong();
                table.dataset().refresh();
                table.stream(Slice.from(seen[0])).forEach(row -> {
                    if (!row.equals(Row.at(seen[0]++))) {
                        throw new AssertionError("Row " + (seen[0] - 1) + " is " + row);
                    }
                });
                System.out.println(seen[0]);
            }
        }
    }

    /** Changes each of pandas's indexed tables in the way that its name says, so that one row has the price -1. */
    private static void change(Path path) {
        record Quote(long index, double price) {}
        var cheap = new Quote(7, -1);
        try (Hdf5File file = Hdf5File.openWritable(path)) {
            for (String way : file.names()) {
                Table<Quote> table = Table.open(file.dataset(way + "/table"), Quote.class);
                Dataset rows = table.dataset();
                Selection last = Selection.indexes(table.size() - 1);
                switch (way) {
                    case "set" -> table.set(table.size() - 1, cheap);
                    case "column" -> table.writeColumn("price", last, View.of(new double[] {-1}));
                    case "values" -> rows.writeValues(last, List.of(Map.of("index", 7, "price", -1)));
                    case "chunk" -> {
                        long[] origin = rows.storedChunks().getLast().origin();
                        RawChunk chunk = rows.readChunk(origin, Arena.ofAuto()).orElseThrow();
                        chunk.bytes().set(ValueLayout.JAVA_DOUBLE_UNALIGNED, Long.BYTES, -1);
                        rows.writeChunk(origin, chunk);
                    }
                    default -> {
                        table.truncate(way.equals("append") ? table.size() : table.size() / 2);
                        try (Appender<Quote> appender = table.appender()) {
                            appender.append(cheap);
                        }
                    }
                }
            }
        }
    }

    /** Leaves the file and the appender open, for the JVM's exit to flush. */
    private static void table(Path path) {
        Table<Rich> table = Table.create(
                Hdf5File.create(path),
                "rich",
                Rich.class,
                Storage.chunked(1024).shuffle().deflate(4));
        table.writeTableAttributes("From Java");
        Appender<Rich> appender = table.appender();
        for (int i = 0; i < 3000; i++) {
            short[] pair = {(short) i, -1};
            appender.append(new Rich(i, i % 2 == 1, Side.values()[i % 2], "n" + i % 10, pair, new Point(i, 0.5f)));
        }
    }
}
