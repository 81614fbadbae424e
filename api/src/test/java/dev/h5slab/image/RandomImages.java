package dev.h5slab.image;

import dev.h5slab.Dataset;
import dev.h5slab.Hdf5File;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.storage.Storage;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.lang.foreign.MemorySegment;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;

/** Seeded images of every format, in odd memory and odd storage, and their pixels as cursors see them. */
final class RandomImages {
    static final List<PixelFormat> FORMATS = allFormats();

    final Random random;
    private final Arena arena;

    RandomImages(long seed, Arena arena) {
        this.random = new Random(seed);
        this.arena = arena;
    }

    private static List<PixelFormat> allFormats() {
        var formats = new ArrayList<PixelFormat>();
        for (ChannelOrder order : ChannelOrder.values()) {
            for (ChannelType type : ChannelType.values()) {
                try {
                    formats.add(new PixelFormat(order, type));
                } catch (IllegalArgumentException noSuchFormat) {
                    // The order does not take this type.
                }
            }
        }
        return formats;
    }

    <T> T oneOf(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    ImageKind kind() {
        return oneOf(List.of(ImageKind.values()));
    }

    /** Has up to {@code longest} pixels along one axis, and a few along the others. */
    Shape shape(ImageKind kind, int longest) {
        long[] lengths = random.longs(kind.rank(), 1, 7).toArray();
        lengths[random.nextInt(lengths.length)] = random.nextInt(1, longest + 1);
        return Shape.of(lengths);
    }

    /** Returns random bits, with axes that may lie in any order, run backwards or leave gaps. */
    Image noise(ImageKind kind, PixelFormat format, Shape shape) {
        int rank = kind.rank() + 1;
        long[] lengths = Arrays.copyOf(shape.toArray(), rank);
        lengths[rank - 1] = format.elementCount();
        boolean plain = random.nextBoolean();
        int innermost = plain ? rank - 1 : random.nextInt(rank);
        long[] strides = new long[rank];
        long size = format.type().datatype().size();
        for (int k = 0; k < rank; k++) {
            int axis = Math.floorMod(innermost - k, rank);
            strides[axis] = size;
            size = size * lengths[axis] + (plain ? 0 : random.nextInt(2));
        }
        byte[] bytes = new byte[(int) size];
        random.nextBytes(bytes);
        MemorySegment memory = MemorySegment.ofArray(bytes);
        memory = random.nextBoolean() ? memory : arena.allocate(size).copyFrom(memory);
        View view = View.of(memory, 0, format.type().datatype(), Shape.of(lengths), strides);
        return Image.of(plain || random.nextBoolean() ? view : view.flip(random.nextInt(rank)), kind, format);
    }

    /** Stores an image by pixel or by plane, with or without chunks, and maybe inside a larger or virtual dataset. */
    StoredImage store(Hdf5File file, Image image) {
        String name = "image" + file.names().size();
        var interlace = oneOf(List.of(ImageOptions.Interlace.values()));
        Storage storage = random.nextInt(4) == 0
                ? Storage.contiguous()
                : Storage.chunked(IntStream.range(0, image.view().shape().rank())
                        .mapToLong(_ -> random.nextInt(2, 9))
                        .toArray());
        if (image.view().shape().rank() > 3 || random.nextBoolean()) {
            return StoredImage.write(
                    file,
                    name,
                    image,
                    ImageOptions.defaults().withInterlace(interlace).withStorage(storage));
        }
        Dataset part = file.write(name, image.view(), storage);
        Dataset blank = file.createDataset(name + "-blank", part.type(), part.shape());
        return StoredImage.open(file.stack(name + "-stack", 0, List.of(blank, part)), Slice.at(1), Slice.all())
                .as(image.kind(), image.format());
    }

    /** Reads red, green, blue and alpha where a cursor stands. */
    static double[] read(PixelCursor cursor, ChannelType type) {
        if (type.isSignedInteger()) {
            return Arrays.stream(cursor.readInt(new int[4])).asDoubleStream().toArray();
        }
        if (type.isUnsignedInteger()) {
            return Arrays.stream(cursor.readUnsigned(new long[4]))
                    .asDoubleStream()
                    .toArray();
        }
        float[] rgba = cursor.readFloat(new float[4]);
        return new double[] {rgba[0], rgba[1], rgba[2], rgba[3]};
    }

    static void write(PixelCursor cursor, ChannelType type, double[] rgba) {
        if (type.isSignedInteger()) {
            cursor.writeInt(Arrays.stream(rgba).mapToInt(value -> (int) value).toArray());
        } else if (type.isUnsignedInteger()) {
            cursor.writeUnsigned(
                    Arrays.stream(rgba).mapToLong(value -> (long) value).toArray());
        } else {
            cursor.writeFloat(new float[] {(float) rgba[0], (float) rgba[1], (float) rgba[2], (float) rgba[3]});
        }
    }

    /** Returns the stored numbers in row-major order. */
    static double[] numbers(Image image) {
        double[] numbers = new double[(int) image.view().shape().elementCount()];
        image.view().copyTo(View.of(numbers).reshape(image.view().shape()));
        return numbers;
    }
}
