package dev.h5slab.examples.cli;

import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.image.BufferedImages;
import dev.h5slab.image.Image;
import dev.h5slab.image.ImageKind;
import dev.h5slab.image.StoredImage;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.view.View;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.Callable;
import javax.imageio.ImageIO;
import javax.imageio.stream.MemoryCacheImageOutputStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.ParentCommand;
import picocli.CommandLine.Spec;

@Command(
        name = "png",
        description = "Render an image, or a plane of a volume, as a PNG. Indexes go through their palette, "
                + "8-bit pixels stay as they are, and other numbers get automatic contrast.")
@SuppressWarnings("NullAway.Init") // picocli sets the fields.
final class PngCommand implements Callable<Integer> {
    /** A small file can declare a huge dataset, so this is checked before any memory is taken. */
    private static final long MAX_PIXELS = 1 << 28;

    @ParentCommand
    Main main;

    @Spec
    CommandSpec spec;

    @Mixin
    Opening opening;

    @Parameters(index = "0", paramLabel = "FILE", description = "An HDF5 file, or its http(s) URL.")
    String file;

    @Parameters(index = "1", paramLabel = "DATASET")
    String dataset;

    @Parameters(index = "2", paramLabel = "OUT.png", description = "Replaced if it exists.")
    Path out;

    @Option(names = "--plane", paramLabel = "N", description = "The plane of a volume. By default the middle one.")
    @Nullable
    Long plane;

    @Option(
            names = "--axis",
            paramLabel = "N",
            description = "The axis that --plane counts along: 0 (default), 1 or 2.")
    int axis;

    @Option(names = "--step", paramLabel = "N", description = "Take every Nth row and column.")
    long step = 1;

    @Option(names = "--stretch", description = "Give automatic contrast to any data, and ignore a palette.")
    boolean stretch;

    @Option(names = "--min", paramLabel = "V", description = "The stored value that is black. It implies --stretch.")
    double min = Double.NEGATIVE_INFINITY;

    @Option(names = "--max", paramLabel = "V", description = "The stored value that is white. It implies --stretch.")
    double max = Double.POSITIVE_INFINITY;

    @Override
    public Integer call() throws IOException {
        if (!(min < max)) {
            throw mistake("--min must be below --max");
        }
        try (Arena arena = Arena.ofConfined();
                Hdf5File input = opening.open(file)) {
            if (!Opening.isUrl(file) && Files.exists(out) && Files.isSameFile(out, Path.of(file))) {
                throw mistake("The output would replace the input, " + file);
            }
            Dataset source = input.dataset(dataset);
            StoredImage stored = StoredImage.open(source.with(source.options()
                    .withProgress((done, total) -> main.output().progress().update(dataset, done, total))));
            Selection region = region(stored);
            Image shown = stretch || Double.isFinite(min) || Double.isFinite(max)
                    ? stored.read(region, arena).stretchContrast(min, max, arena)
                    : stored.render(region, arena);
            Image flat = flat(shown);
            write(flat, out);
            String which = stored.kind().rank() == 3 ? "plane " + plane(stored) + " on axis " + axis + " of " : "";
            main.output()
                    .line("Wrote " + out + ", " + flat.width() + " x " + flat.height() + ", from " + which + stored);
        }
        return ExitCode.OK;
    }

    private Selection region(StoredImage stored) {
        if (step < 1) {
            throw mistake("--step must be at least 1");
        }
        Slice[] slices = new Slice[stored.kind().rank()];
        Arrays.fill(slices, Slice.all().step(step));
        if (slices.length == 3) {
            long index = plane(stored);
            slices[axis] = Slice.at(index);
        } else if (plane != null || axis != 0) {
            throw mistake("There are no planes to choose from in an " + stored);
        }
        Selection region = Selection.of(slices).within(stored.shape());
        if (region.elementCount() > MAX_PIXELS) {
            throw mistake("A picture of " + region.shape() + " pixels is too large; shrink it with --step");
        }
        return region;
    }

    private long plane(StoredImage stored) {
        if (axis < 0 || axis > 2) {
            throw mistake("--axis must be 0, 1 or 2");
        }
        long count = stored.shape().length(axis);
        if (plane != null && (plane < 0 || plane >= count)) {
            throw mistake("--plane must be from 0 to " + (count - 1));
        }
        return plane == null ? count / 2 : plane;
    }

    /** Shows a 1-D image as one row, and the layers of a 1-D array as rows. */
    private static Image flat(Image image) {
        View view = image.view();
        if (image.kind() == ImageKind.IMAGE_1D) {
            return Image.of(view.segment(), ImageKind.IMAGE_2D, image.format(), Shape.of(1, image.width()), 0, 0);
        }
        return Image.of(view, ImageKind.IMAGE_2D, image.format());
    }

    /** Encodes first, so that a failure there leaves an earlier file alone. */
    static void write(Image image, Path path) throws IOException {
        var png = new ByteArrayOutputStream();
        try (var stream = new MemoryCacheImageOutputStream(png)) {
            ImageIO.write(BufferedImages.toBufferedImage(image), "png", stream);
        }
        Files.write(path, png.toByteArray());
    }

    private ParameterException mistake(String message) {
        return new ParameterException(spec.commandLine(), message);
    }
}
