package dev.h5slab.examples;

import static dev.h5slab.image.ImageKind.IMAGE_2D;
import static dev.h5slab.image.ImageKind.IMAGE_3D;
import static dev.h5slab.space.Slice.all;
import static dev.h5slab.space.Slice.range;

import dev.h5slab.Hdf5File;
import dev.h5slab.image.AffineMap;
import dev.h5slab.image.BufferedImages;
import dev.h5slab.image.ChannelOrder;
import dev.h5slab.image.ChannelType;
import dev.h5slab.image.Image;
import dev.h5slab.image.ImageOptions;
import dev.h5slab.image.PixelCursor;
import dev.h5slab.image.PixelFormat;
import dev.h5slab.image.Projection;
import dev.h5slab.image.Sampler;
import dev.h5slab.image.Sampler.Addressing;
import dev.h5slab.image.Sampler.Filtering;
import dev.h5slab.image.StoredImage;
import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Storage;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;

/**
 * Cuts a compressed volume at an angle, once with nearest and once with linear sampling, and takes its mean along z,
 * without loading it whole.
 */
public final class ObliqueSlice {
    private static final int SIDE = 48;
    private static final int PICTURE = 240;

    private ObliqueSlice() {}

    /**
     * Writes volume.h5, oblique-slice.png and mean.png into the folder that the argument names, replacing earlier ones.
     */
    public static void main(String[] args) throws IOException {
        if (args.length != 1) {
            System.err.println("Usage: ObliqueSlice DIR");
            System.exit(2);
        }
        Path folder = Files.createDirectories(Path.of(args[0]));
        try (Arena arena = Arena.ofConfined();
                Hdf5File file = Hdf5File.overwrite(folder.resolve("volume.h5"))) {
            var options = ImageOptions.defaults()
                    .withStorage(Storage.chunked(8, 8, 8).shuffle().deflate(4));
            StoredImage volume = StoredImage.write(file, "volume", porousBall(arena), options);

            Image picture = Image.allocate(IMAGE_2D, PixelFormat.GREY8, Shape.of(PICTURE, 2 * PICTURE), arena);
            double[] centre = {SIDE / 2.0, SIDE / 2.0, SIDE / 2.0};
            double[] right = {0.16, 0, 0.12};
            double[] down = {-0.072, 0.16, 0.096};
            AffineMap slanted = AffineMap.of(centre, right, down).anchoredAt(PICTURE / 2.0, PICTURE / 2.0);
            Image left = picture.slice(all(), range(0, PICTURE));
            volume.resample(slanted, Sampler.plain(Addressing.CLAMP, Filtering.NEAREST), left);
            Image beside = picture.slice(all(), range(PICTURE, 2 * PICTURE));
            volume.resample(slanted, Sampler.plain(Addressing.CLAMP, Filtering.LINEAR), beside);
            StoredImage.write(file, "slices", picture);
            draw(picture, folder.resolve("oblique-slice.png"));

            Image mean = Image.allocate(IMAGE_2D, volume.format(), Shape.of(SIDE, SIDE), arena);
            volume.project(Selection.all(), 0, Projection.MEAN, mean);
            draw(mean, folder.resolve("mean.png"));
        }
    }

    private static void draw(Image image, Path png) throws IOException {
        ImageIO.write(BufferedImages.toBufferedImage(image), "png", png.toFile());
        System.out.println("Wrote " + png);
    }

    private static Image porousBall(Arena arena) {
        var format = new PixelFormat(ChannelOrder.LUMINANCE, ChannelType.UNORM_INT16);
        Image ball = Image.allocate(IMAGE_3D, format, Shape.of(SIDE, SIDE, SIDE), arena);
        PixelCursor voxel = ball.cursor();
        float[] rgba = new float[4];
        double middle = (SIDE - 1) / 2.0;
        for (int z = 0; z < SIDE; z++) {
            for (int y = 0; y < SIDE; y++) {
                for (int x = 0; x < SIDE; x++) {
                    rgba[0] = (float) density(x - middle, y - middle, z - middle);
                    voxel.at(x, y, z).writeFloat(rgba);
                }
            }
        }
        return ball;
    }

    /** A bright shell around a gyroid. */
    private static double density(double x, double y, double z) {
        double depth = 0.43 * SIDE - Math.sqrt(x * x + y * y + z * z);
        double k = 0.4;
        double gyroid = Math.sin(k * x) * Math.cos(k * y)
                + Math.sin(k * y) * Math.cos(k * z)
                + Math.sin(k * z) * Math.cos(k * x);
        double inside = Math.clamp(depth / 2, 0, 1) * (0.42 + 0.3 * Math.tanh(2 * gyroid));
        return Math.max(inside, Math.exp(-depth * depth / 3));
    }
}
