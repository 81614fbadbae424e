import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.image.ChannelOrder;
import dev.h5slab.image.ChannelType;
import dev.h5slab.image.Image;
import dev.h5slab.image.ImageKind;
import dev.h5slab.image.ImageOptions;
import dev.h5slab.image.PixelFormat;
import dev.h5slab.image.StoredImage;
import dev.h5slab.space.Shape;
import java.lang.foreign.MemorySegment;
import java.nio.file.Path;

/** Stores images of 4 rows and 5 columns whose bytes count up from 0, for check_images.py to read. */
public final class WriteImages {
    private WriteImages() {}

    public static void main(String[] args) {
        var index = new PixelFormat(ChannelOrder.R, ChannelType.UNSIGNED_INT8);
        ImageOptions options = ImageOptions.defaults();
        try (Hdf5File file = Hdf5File.create(Path.of(args[0]))) {
            Image rgb = counting(ImageKind.IMAGE_2D, PixelFormat.RGB8, 4, 5);
            Dataset palette =
                    StoredImage.writePalette(file, "palette", counting(ImageKind.IMAGE_1D, PixelFormat.RGB8, 20));
            StoredImage.write(file, "grey", counting(ImageKind.IMAGE_2D, PixelFormat.GREY8, 4, 5));
            StoredImage.write(file, "pixel", rgb);
            StoredImage.write(file, "plane", rgb, options.withInterlace(ImageOptions.Interlace.PLANE));
            StoredImage.write(
                    file, "indexed", counting(ImageKind.IMAGE_2D, index, 4, 5), options.withPalettes(palette));
        }
    }

    private static Image counting(ImageKind kind, PixelFormat format, long... lengths) {
        byte[] bytes = new byte[60];
        for (int k = 0; k < bytes.length; k++) {
            bytes[k] = (byte) k;
        }
        return Image.of(MemorySegment.ofArray(bytes), kind, format, Shape.of(lengths), 0, 0);
    }
}
