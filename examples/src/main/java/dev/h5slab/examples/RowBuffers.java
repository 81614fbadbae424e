package dev.h5slab.examples;

import static dev.h5slab.space.Slice.at;
import static dev.h5slab.type.Datatype.UINT16;
import static java.lang.foreign.ValueLayout.JAVA_SHORT;

import dev.h5slab.Dataset;
import dev.h5slab.Group;
import dev.h5slab.Hdf5File;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/**
 * An image whose rows are separate allocations, like C's {@code uint16_t **}. No stride leads from one row to the next,
 * so each row is a view of its own, and moves straight between its buffer and its row of the dataset.
 */
public final class RowBuffers {
    private static final int HEIGHT = 48;
    private static final int WIDTH = 64;

    private RowBuffers() {}

    /** Writes an image whose pixel (y, x) is 1000y + x to the new file that the argument names, and reads it back. */
    public static void main(String[] args) {
        if (args.length != 1) {
            System.err.println("Usage: RowBuffers NEW_FILE");
            System.exit(2);
        }
        try (Arena arena = Arena.ofConfined();
                Hdf5File file = Hdf5File.create(Path.of(args[0]))) {
            var rows = new ArrayList<MemorySegment>();
            for (int y = 0; y < HEIGHT; y++) {
                MemorySegment row = arena.allocate(JAVA_SHORT, WIDTH);
                for (int x = 0; x < WIDTH; x++) {
                    row.setAtIndex(JAVA_SHORT, x, (short) (1000 * y + x));
                }
                rows.add(row);
            }
            Dataset image = write(file, "image", rows, WIDTH);
            MemorySegment lastRow = read(image, arena).getLast();
            int lastPixel = Short.toUnsignedInt(lastRow.getAtIndex(JAVA_SHORT, WIDTH - 1));
            System.out.println("/image has the shape " + image.shape() + ", and its last pixel is " + lastPixel);
        }
    }

    static Dataset write(Group parent, String name, List<MemorySegment> rows, long width) {
        Dataset image = parent.createDataset(name, UINT16, Shape.of(rows.size(), width));
        for (int y = 0; y < rows.size(); y++) {
            image.write(Selection.of(at(y)), View.of(rows.get(y), UINT16, Shape.of(width)));
        }
        return image;
    }

    static List<MemorySegment> read(Dataset image, Arena arena) {
        var rows = new ArrayList<MemorySegment>();
        for (long y = 0; y < image.shape().length(0); y++) {
            rows.add(image.select(at(y)).read(UINT16, arena).segment());
        }
        return rows;
    }
}
