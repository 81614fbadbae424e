package dev.h5slab.examples;

import static dev.h5slab.image.ImageKind.IMAGE_2D;
import static dev.h5slab.image.ImageKind.IMAGE_3D;
import static dev.h5slab.space.Slice.all;
import static dev.h5slab.space.Slice.range;

import dev.h5slab.Hdf5File;
import dev.h5slab.image.BufferedImages;
import dev.h5slab.image.ChannelOrder;
import dev.h5slab.image.ChannelType;
import dev.h5slab.image.Image;
import dev.h5slab.image.ImageCache;
import dev.h5slab.image.ImageOptions;
import dev.h5slab.image.PixelCursor;
import dev.h5slab.image.PixelFormat;
import dev.h5slab.image.Sampler;
import dev.h5slab.image.Sampler.Addressing;
import dev.h5slab.image.Sampler.Filtering;
import dev.h5slab.image.StoredImage;
import dev.h5slab.space.Shape;
import dev.h5slab.storage.Storage;
import java.io.IOException;
import java.lang.foreign.Arena;
import java.nio.file.Files;
import java.nio.file.Path;
import javax.imageio.ImageIO;

/** Cuts a compressed volume at an angle, once with nearest and once with linear sampling, without loading it whole. */
public final class ObliqueSlice {
    private static final int SIDE = 48;
    private static final int PICTURE = 240;

    private ObliqueSlice() {}

    /** A point or a step in the volume, in voxels. */
    record Vector(float x, float y, float z) {}

    /** Writes volume.h5 and oblique-slice.png into the folder that the argument names, replacing earlier ones. */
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

            // Room for 64 of the 216 chunks.
            ImageCache cache = volume.cache(64 << 10, arena);
            var centre = new Vector(SIDE / 2f, SIDE / 2f, SIDE / 2f);
            var right = new Vector(0.16f, 0, 0.12f);
            var down = new Vector(-0.072f, 0.16f, 0.096f);
            Image picture = Image.allocate(IMAGE_2D, PixelFormat.GREY8, Shape.of(PICTURE, 2 * PICTURE), arena);
            PixelCursor nearest = cache.cursor(Sampler.plain(Addressing.CLAMP, Filtering.NEAREST));
            PixelCursor linear = cache.cursor(Sampler.plain(Addressing.CLAMP, Filtering.LINEAR));
            cut(nearest, centre, right, down, picture.slice(all(), range(0, PICTURE)));
            cut(linear, centre, right, down, picture.slice(all(), range(PICTURE, 2 * PICTURE)));

            StoredImage.write(file, "slices", picture);
            Path png = folder.resolve("oblique-slice.png");
            ImageIO.write(BufferedImages.toBufferedImage(picture), "png", png.toFile());
            System.out.println("Wrote " + png + " after reading " + cache.loadCount() + " chunks");
        }
    }

    /** Fills a 2-D image from the plane through {@code centre} in which one pixel's steps are the two vectors. */
    static void cut(PixelCursor volume, Vector centre, Vector right, Vector down, Image target) {
        PixelCursor pixel = target.cursor();
        float[] rgba = new float[4];
        for (long row = 0; row < target.height(); row++) {
            float v = row + 0.5f - target.height() / 2f;
            for (long column = 0; column < target.width(); column++) {
                float u = column + 0.5f - target.width() / 2f;
                float x = centre.x() + u * right.x() + v * down.x();
                float y = centre.y() + u * right.y() + v * down.y();
                float z = centre.z() + u * right.z() + v * down.z();
                pixel.at(column, row).writeFloat(volume.at(x, y, z).readFloat(rgba));
            }
        }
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
