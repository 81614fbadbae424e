package dev.h5slab.bench.task;

import dev.h5slab.image.ChannelOrder;
import dev.h5slab.image.ChannelType;
import dev.h5slab.image.Image;
import dev.h5slab.image.ImageKind;
import dev.h5slab.image.PixelFormat;
import dev.h5slab.space.Shape;
import dev.h5slab.space.Slice;
import dev.h5slab.view.View;
import java.lang.foreign.Arena;
import java.util.SplittableRandom;

/** The memory of the workloads on images. */
final class Volumes {
    static final int SIDE = 512;

    private Volumes() {}

    /** Returns square planes of random 12-bit counts. */
    static Image noise(ChannelType type, int depth, Arena arena) {
        Image volume = Image.allocate(ImageKind.IMAGE_3D, grey(type), Shape.of(depth, SIDE, SIDE), arena);
        var random = new SplittableRandom(6);
        short[] counts = new short[SIDE * SIDE];
        for (int z = 0; z < depth; z++) {
            for (int i = 0; i < counts.length; i++) {
                counts[i] = (short) random.nextInt(1 << 12);
            }
            View.of(counts).reshape(Shape.of(SIDE, SIDE)).copyTo(volume.view().slice(Slice.at(z)));
        }
        return volume;
    }

    static Image plane(ChannelType type, Arena arena) {
        return Image.allocate(ImageKind.IMAGE_2D, grey(type), Shape.of(SIDE, SIDE), arena);
    }

    private static PixelFormat grey(ChannelType type) {
        return new PixelFormat(ChannelOrder.LUMINANCE, type);
    }
}
