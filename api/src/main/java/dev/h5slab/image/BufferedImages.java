package dev.h5slab.image;

import static dev.h5slab.image.ImageKind.IMAGE_2D;

import dev.h5slab.space.Shape;
import java.awt.color.ColorSpace;
import java.awt.image.BufferedImage;
import java.awt.image.ColorModel;
import java.awt.image.ComponentColorModel;
import java.awt.image.DataBuffer;
import java.awt.image.WritableRaster;
import java.lang.foreign.SegmentAllocator;
import java.util.stream.IntStream;

/**
 * Copies to and from {@link BufferedImage}. This is the only class that needs {@code java.desktop}; a module that calls
 * it must require that itself. Codes are carried over as they are, with no change of gamma.
 */
@SuppressWarnings("exports") // Requiring java.desktop transitively would impose it on every user's compilation.
public final class BufferedImages {
    private BufferedImages() {}

    /**
     * Returns a copy of a 2-D image, with values from 0 to 1 spread over 8 bits and the rest clamped. An opaque
     * one-channel image comes out grey, and keeps 16 bits if it has them. Plain 8-bit unsigned channels count as
     * normalised.
     *
     * @throws IllegalArgumentException if the image is not 2-D, or holds other plain integers, which need
     *     {@link Image#lookUp} or {@link Image#stretchContrast} first
     */
    public static BufferedImage toBufferedImage(Image image) {
        ChannelType type = image.format().type() == ChannelType.UNSIGNED_INT8
                ? ChannelType.UNORM_INT8
                : image.format().type();
        if (image.kind() != IMAGE_2D || type.isInteger() || image.shape().elementCount() > Integer.MAX_VALUE - 8) {
            throw new IllegalArgumentException("A BufferedImage cannot show an " + image + ": it needs a 2-D image of"
                    + " under 2^31 pixels, and integers need lookUp or stretchContrast first");
        }
        ChannelOrder order = image.format().order().withoutSrgb();
        boolean grey = order.channelCount() == 1 && !order.hasAlpha();
        boolean deep = grey && type == ChannelType.UNORM_INT16;
        int greyType = deep ? BufferedImage.TYPE_USHORT_GRAY : BufferedImage.TYPE_BYTE_GRAY;
        int colourType = order.hasAlpha() ? BufferedImage.TYPE_INT_ARGB : BufferedImage.TYPE_INT_RGB;
        var result = new BufferedImage((int) image.width(), (int) image.height(), grey ? greyType : colourType);

        WritableRaster raster = result.getRaster();
        PixelCursor cursor =
                Image.of(image.view(), IMAGE_2D, new PixelFormat(order, type)).cursor();
        float[] rgba = new float[4];
        int[] samples = new int[4];
        int white = deep ? 0xFFFF : 0xFF;
        image.forEachPixel((x, y, _) -> {
            cursor.at(x, y).readFloat(rgba);
            for (int k = 0; k < samples.length; k++) {
                samples[k] = PixelCodec.quantize(rgba[k], 0, white);
            }
            raster.setPixel((int) x, (int) y, samples);
        });
        return result;
    }

    /**
     * Returns a copy as a 2-D image: LUMINANCE for opaque grey, and otherwise RGB or RGBA with alpha not premultiplied.
     * The channels are {@code UNORM_INT16} if the source has 16-bit grey or RGB samples, and otherwise
     * {@code UNORM_INT8}.
     */
    public static Image fromBufferedImage(BufferedImage source, SegmentAllocator allocator) {
        ColorModel model = source.getColorModel();
        boolean grey = model.getColorSpace().getType() == ColorSpace.TYPE_GRAY;
        boolean raw = hasPlainSamples(model) && (grey || model.getColorSpace().isCS_sRGB());
        ChannelOrder opaque = raw && grey ? ChannelOrder.LUMINANCE : ChannelOrder.RGB;
        ChannelType type = raw && model.getComponentSize(0) > 8 ? ChannelType.UNORM_INT16 : ChannelType.UNORM_INT8;
        var format = new PixelFormat(model.hasAlpha() ? ChannelOrder.RGBA : opaque, type);
        Image image = Image.allocate(IMAGE_2D, format, Shape.of(source.getHeight(), source.getWidth()), allocator);

        PixelStore pixels = image.pixels();
        int[] rgba = new int[4];
        image.forEachPixel((x, y, _) -> {
            if (raw) {
                // getRGB would take grey for linear light and brighten it.
                source.getRaster().getPixel((int) x, (int) y, rgba);
                if (grey) {
                    rgba[3] = rgba[1];
                    rgba[1] = rgba[0];
                    rgba[2] = rgba[0];
                }
            } else {
                int argb = source.getRGB((int) x, (int) y);
                rgba[0] = argb >> 16;
                rgba[1] = argb >> 8;
                rgba[2] = argb;
                rgba[3] = argb >> 24;
            }
            pixels.store(x, y, 0, rgba);
        });
        return image;
    }

    private static boolean hasPlainSamples(ColorModel model) {
        int transfer = model.getTransferType();
        return model instanceof ComponentColorModel
                && !model.isAlphaPremultiplied()
                && (transfer == DataBuffer.TYPE_BYTE || transfer == DataBuffer.TYPE_USHORT)
                && IntStream.of(model.getComponentSize())
                        .allMatch(bits -> bits == DataBuffer.getDataTypeSize(transfer));
    }
}
