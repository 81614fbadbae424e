package dev.h5slab.image;

import static java.util.Objects.requireNonNull;

import dev.h5slab.space.Selection;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.view.View;
import java.lang.foreign.MemorySegment;
import java.lang.foreign.SegmentAllocator;
import java.util.Arrays;
import java.util.stream.IntStream;

/**
 * Pixels of one format in the caller's memory: an OpenCL image over a {@link View}. An image is immutable and owns
 * nothing; its pixels are read and written through a {@link PixelCursor}.
 *
 * {@snippet :
 * Image frame = Image.of(pixels, ImageKind.IMAGE_2D, PixelFormat.RGBA8, Shape.of(480, 640), 4096, 0);
 * Image corner = frame.slice(Slice.range(0, 100), Slice.range(0, 200));
 * }
 */
public final class Image {
    private final ImageKind kind;
    private final PixelFormat format;
    private final Shape shape;
    private final View view;

    private Image(ImageKind kind, PixelFormat format, Shape shape, View view) {
        this.kind = kind;
        this.format = format;
        this.shape = shape;
        this.view = view;
    }

    /**
     * Returns the image that a view holds, whatever its strides. The view has the axes of the kind and then one for the
     * channels, which a packed or one-channel format may leave out.
     *
     * @throws IllegalArgumentException if the view has other axes, or a type that is not {@link ChannelType#datatype}
     */
    public static Image of(View view, ImageKind kind, PixelFormat format) {
        if (!view.type().equals(format.type().datatype())) {
            throw new IllegalArgumentException(
                    format + " needs a view of " + format.type().datatype() + ", not of " + view.type()
                            + "; View.as renames the bytes, and View.copyTo converts them");
        }
        int rank = kind.rank();
        long[] lengths = view.shape().toArray();
        boolean channelAxis = lengths.length == rank + 1;
        if (channelAxis
                ? lengths[rank] != format.elementCount()
                : lengths.length != rank || format.elementCount() > 1) {
            throw new IllegalArgumentException("An " + kind + " of " + format + " needs a view with " + rank
                    + " axes and then one of length " + format.elementCount() + ", but the shape is " + view.shape());
        }
        Shape shape = Shape.of(Arrays.copyOf(lengths, rank));
        kind.check(shape);
        return new Image(kind, format, shape, channelAxis && lengths[rank] == 1 ? withoutLastAxis(view) : view);
    }

    /**
     * Returns the image whose rows lie {@code rowPitch} bytes apart, and whose planes or layers lie {@code slicePitch}
     * bytes apart, from the start of a segment. A pitch of 0 means no padding. The last row needs none.
     *
     * @throws IllegalArgumentException if a pitch would make rows or slices overlap
     * @throws IndexOutOfBoundsException if the segment is too small
     */
    public static Image of(
            MemorySegment segment, ImageKind kind, PixelFormat format, Shape shape, long rowPitch, long slicePitch) {
        kind.check(shape);
        long pixel = format.pixelSize();
        long row = pitch("row", rowPitch, Math.multiplyExact(pixel, shape.length(kind.rank() - 1)));
        long rows = kind.dimensionCount() > 1 ? shape.length(kind.rank() - 2) : 1;
        long slice = pitch("slice", slicePitch, Math.multiplyExact(row, rows));
        long element = format.type().datatype().size();
        long[] strides = switch (kind) {
            case IMAGE_1D -> new long[] {pixel, element};
            case IMAGE_1D_ARRAY -> new long[] {slice, pixel, element};
            case IMAGE_2D -> new long[] {row, pixel, element};
            case IMAGE_2D_ARRAY, IMAGE_3D -> new long[] {slice, row, pixel, element};
        };
        return of(View.of(segment, 0, format.type().datatype(), withChannels(shape, format), strides), kind, format);
    }

    private static long pitch(String name, long given, long least) {
        if (given != 0 && given < least) {
            throw new IllegalArgumentException(
                    "The " + name + " pitch is " + given + " bytes, but a " + name + " takes " + least);
        }
        return Math.max(given, least);
    }

    /** Returns an image in new memory, without padding. */
    public static Image allocate(ImageKind kind, PixelFormat format, Shape shape, SegmentAllocator allocator) {
        kind.check(shape);
        return of(View.allocate(format.type().datatype(), withChannels(shape, format), allocator), kind, format);
    }

    private static Shape withChannels(Shape shape, PixelFormat format) {
        long[] lengths = Arrays.copyOf(shape.toArray(), shape.rank() + 1);
        lengths[shape.rank()] = format.elementCount();
        return Shape.of(lengths);
    }

    private static View withoutLastAxis(View view) {
        Slice[] slices = new Slice[view.shape().rank()];
        Arrays.fill(slices, Slice.all());
        slices[slices.length - 1] = Slice.at(0);
        return view.slice(slices);
    }

    /** Returns the kind. */
    public ImageKind kind() {
        return kind;
    }

    /** Returns the channel order and the channel type. */
    public PixelFormat format() {
        return format;
    }

    /** Returns the size in pixels, slowest axis first. */
    public Shape shape() {
        return shape;
    }

    /** Returns the memory. It has a last axis for the channels unless the format is packed or has only one. */
    public View view() {
        return view;
    }

    /** Returns the number of pixels along x. */
    public long width() {
        return extent(0);
    }

    /** Returns the number of pixels along y, which is 1 for the 1-D kinds. */
    public long height() {
        return kind.dimensionCount() > 1 ? extent(1) : 1;
    }

    /** Returns the number of pixels along z, which is 1 unless the image is 3-D. */
    public long depth() {
        return kind.dimensionCount() > 2 ? extent(2) : 1;
    }

    /** Returns the number of layers, which is 1 unless the image is an array. */
    public long arraySize() {
        return kind.isArray() ? shape.length(0) : 1;
    }

    /** Returns the width, then the height and the depth where the kind has them, as {@code get_image_dim} does. */
    public long[] dimensions() {
        return IntStream.range(0, kind.dimensionCount()).mapToLong(this::extent).toArray();
    }

    /** The length along a coordinate, layers included. */
    private long extent(int coordinate) {
        return coordinate < kind.rank() ? shape.length(kind.rank() - 1 - coordinate) : 1;
    }

    /**
     * Returns a sub-image in the same memory. Slices run slowest axis first, and {@link Slice#at} drops its axis, so
     * one plane of a volume or one layer of an array is a 2-D image.
     */
    public Image slice(Slice... slices) {
        int rank = Selection.of(slices).within(shape).shape().rank();
        return of(view.slice(slices), kind.sliced(rank, slices.length > 0 && slices[0].dropsAxis()), format);
    }

    /** Returns a cursor without a sampler, which reads and writes whole pixels inside the image. */
    public PixelCursor cursor() {
        return new PixelCursor(pixels(), kind, format, shape, null);
    }

    /**
     * Returns a cursor that reads through a sampler.
     *
     * @throws IllegalArgumentException if the sampler is linear and the channels are plain integers
     */
    public PixelCursor cursor(Sampler sampler) {
        return new PixelCursor(pixels(), kind, format, shape, requireNonNull(sampler));
    }

    PixelStore pixels() {
        return new ViewPixels(view, kind.rank());
    }

    /**
     * Copies every pixel into an image of the same shape. Between formats it acts as a read and then a write, so it
     * reorders, rounds and saturates. The two images must not overlap.
     *
     * @throws IllegalArgumentException if the shapes differ, or only one of the two has plain integer channels
     */
    public void copyTo(Image target) {
        boolean integers = format.type().isInteger();
        if (!shape.equals(target.shape) || integers != target.format.type().isInteger()) {
            throw new IllegalArgumentException("Cannot copy an " + this + " into an " + target
                    + ": the shapes must agree, and plain integers do not mix with normalised or float channels");
        }
        if (format.equals(target.format)) {
            view.copyTo(target.view);
            return;
        }
        PixelCursor from = cursor();
        PixelCursor to = target.cursor();
        float[] floats = new float[4];
        long[] longs = new long[4];
        forEachPixel((x, y, z) -> {
            if (integers) {
                to.moveInside(x, y, z).writeIntegers(from.moveInside(x, y, z).readIntegers(longs));
            } else {
                to.moveInside(x, y, z).writeFloat(from.moveInside(x, y, z).readFloat(floats));
            }
        });
    }

    /**
     * Returns the colours that this image's indexes pick from a palette, in the palette's format. Filter the result,
     * not the indexes.
     *
     * @throws IllegalArgumentException unless this image has one plain integer channel and the palette is 1-D
     * @throws IndexOutOfBoundsException if the palette lacks an index
     */
    public Image lookUp(Image palette, SegmentAllocator allocator) {
        if (!format.type().isInteger() || format.elementCount() != 1 || palette.kind != ImageKind.IMAGE_1D) {
            throw new IllegalArgumentException("A look-up needs indexes in one plain integer channel and a 1-D palette,"
                    + " but has an " + this + " and an " + palette);
        }
        Image colours = allocate(kind, palette.format, shape, allocator);
        PixelCodec codec = new PixelCodec(format);
        PixelStore indexes = pixels();
        PixelStore entries = palette.pixels();
        PixelStore target = colours.pixels();
        long size = palette.width();
        int[] elements = new int[4];
        forEachPixel((x, y, z) -> {
            indexes.load(x, y, z, elements);
            long index = codec.decodeInteger(elements, 0);
            if (index < 0 || index >= size) {
                throw new IndexOutOfBoundsException(
                        "A pixel has the index " + index + ", but the palette has " + size + " entries");
            }
            entries.load(index, 0, 0, elements);
            target.store(x, y, z, elements);
        });
        return colours;
    }

    /**
     * Returns a copy for the eye, as {@link PixelFormat#GREY8}, {@code RGB8} or {@code RGBA8}, whose black and white
     * are the 0.5th and 99.5th percentiles of the finite colour values, or the extremes where those two are equal. NaN
     * is black, as is an image of one value. Alpha is not stretched.
     */
    public Image stretchContrast(SegmentAllocator allocator) {
        return stretchContrast(Double.NEGATIVE_INFINITY, Double.POSITIVE_INFINITY, allocator);
    }

    /**
     * Returns a copy for the eye whose black and white are these values, as a view of the image holds them; packed
     * channels count from 0 to 1. An infinite one is chosen as {@link #stretchContrast(SegmentAllocator)} does.
     *
     * @throws IllegalArgumentException unless {@code black} is below {@code white}
     */
    public Image stretchContrast(double black, double white, SegmentAllocator allocator) {
        if (!(black < white)) {
            throw new IllegalArgumentException("Black, " + black + ", must be below white, " + white);
        }
        return new Contrast(this).stretch(black, white, allocator);
    }

    interface PixelAction {
        void at(long x, long y, long z);
    }

    /** Visits the pixels in row-major order. */
    void forEachPixel(PixelAction action) {
        long width = extent(0);
        for (long z = 0; z < extent(2); z++) {
            for (long y = 0; y < extent(1); y++) {
                for (long x = 0; x < width; x++) {
                    action.at(x, y, z);
                }
            }
        }
    }

    @Override
    public String toString() {
        return kind + " of " + format + " " + shape;
    }
}
